package io.udfdispatch.itests.shuffle;

import static org.assertj.core.api.Assertions.catchThrowable;

import io.udfdispatch.embedded.Platform;
import io.udfdispatch.shuffle.MergeException;
import io.udfdispatch.shuffle.MergeOptions;
import io.udfdispatch.shuffle.MergeStatus;
import io.udfdispatch.shuffle.ShuffleMerge;
import io.udfdispatch.shuffle.coordinator.Coordinator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** A coordinator, a folder for executors, and the end of whatever a test has opened. */
abstract class ShuffleCase {
  static final String APP = "app-1";
  static final ShuffleMerge MERGE = ShuffleMerge.of(APP, 0);

  /** On a busy machine, a retry that nothing called for would make Spark's service lose answers. */
  static final MergeOptions PATIENT = patient().build();

  private final Deque<AutoCloseable> open = new ArrayDeque<>();
  final Coordinator coordinator = opened(new Coordinator());
  @TempDir Path root;

  static MergeOptions.Builder patient() {
    return MergeOptions.builder()
        .answerTime(Duration.ofSeconds(50))
        .retryAfter(Duration.ofSeconds(40));
  }

  final <T extends AutoCloseable> T opened(T resource) {
    open.push(resource);
    return resource;
  }

  @AfterEach
  void closeAll() throws Exception {
    while (!open.isEmpty()) {
      open.pop().close();
    }
  }

  Service.Ours ours() {
    return ours(builder -> builder);
  }

  Service.Ours ours(UnaryOperator<Platform.Builder> settings) {
    return opened(new Service.Ours(settings.apply(Service.Ours.builder(root)).start()));
  }

  Service.Ours oursWithSecret(String secret) throws IOException {
    Path file = Files.writeString(root.resolve("secret"), secret + "\n");
    return ours(builder -> builder.set("shuffleSecretFile", file.toString()));
  }

  Service sparks() throws IOException {
    return opened(Service.Sparks.start(null));
  }

  /** One that has registered, in a folder of its own. */
  SparkClient executor(Service service) throws Exception {
    SparkClient client = opened(new SparkClient(service, APP));
    client.register(Files.createTempDirectory(root, "host"));
    return client;
  }

  List<MergeStatus> finalizeOn(Service service, ShuffleMerge merge, MergeOptions options) {
    return SparkClient.await(coordinator.finalizeMerge(service.merger(), merge, options));
  }

  MergeException failureOn(Service service, ShuffleMerge merge, MergeOptions options) {
    return (MergeException) catchThrowable(() -> finalizeOn(service, merge, options)).getCause();
  }

  /** The names of all plain files below the root. */
  List<String> files() throws IOException {
    try (Stream<Path> all = Files.walk(root)) {
      return all.filter(Files::isRegularFile).map(it -> it.getFileName().toString()).toList();
    }
  }
}

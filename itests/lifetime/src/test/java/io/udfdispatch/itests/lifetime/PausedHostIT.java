package io.udfdispatch.itests.lifetime;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.Command;
import io.udfdispatch.api.DispatcherManager;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.embedded.Platform;
import io.udfdispatch.fixtures.Background;
import io.udfdispatch.fixtures.Numbers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The host is stopped by a signal, for longer than its time-outs. */
class PausedHostIT extends OnPlatform {
  private static final Duration LIMIT = Duration.ofSeconds(10);

  /** One session waits for output and another for its worker to start, until the file go exists. */
  public static void main(String[] arguments) {
    String folder = arguments[0];
    String waiting =
        """
        open('%1$s/running', 'w').close()
        while not os.path.exists('%1$s/go'):
            time.sleep(0.02)
        return batch
        """
            .formatted(folder);
    WorkerSpecification worker = Language.PYTHON.worker().build();
    String script = ": > $0/starting; until [ -e $0/go ]; do sleep 0.05; done; exec \"$@\"";
    List<String> words = new ArrayList<>(List.of("sh", "-c", script, folder));
    words.addAll(worker.runner().orElseThrow().words());
    WorkerSpecification late =
        worker.toBuilder().runner(Command.of(words)).initializationTimeout(LIMIT).build();
    try (Platform platform = Platform.start()) {
      Background<List<Long>> running =
          run(platform.manager(), worker, python(waiting).progressTimeout(LIMIT));
      eventually(() -> assertThat(Path.of(folder, "running")).exists());
      Background<List<Long>> starting = run(platform.manager(), late, python(ECHO));
      System.out.println("got " + running.get() + " " + starting.get());
    }
  }

  private static Background<List<Long>> run(
      DispatcherManager manager, WorkerSpecification worker, Udf.Builder function) {
    return Background.call(
        () ->
            drain(
                manager.open(worker, WorkerScope.DEFAULT, function.build()), new Numbers(7, 1, 1)));
  }

  @Test
  void noTimeOutCountsThePause() throws Exception {
    Process host = host("host", PausedHostIT.class, List.of(), folder.toString()).start();
    try {
      awaitFile("starting");
      signal(host, "STOP");
      Thread.sleep(LIMIT.plusSeconds(1).toMillis());
      signal(host, "CONT");
      // A time-out that has counted the pause gets its chance to come first.
      Thread.sleep(500);
      Files.createFile(folder.resolve("go"));

      assertThat(host.waitFor(1, MINUTES)).as("the host has ended").isTrue();
      assertThat(folder.resolve("host")).content().contains("got [7] [7]");
    } finally {
      host.destroyForcibly().waitFor(1, MINUTES);
    }
  }

  private void signal(Process host, String name) throws Exception {
    finish(
        new ProcessBuilder("sh", "-c", "kill -" + name + " " + host.pid())
            .redirectOutput(folder.resolve("kill").toFile()));
  }
}

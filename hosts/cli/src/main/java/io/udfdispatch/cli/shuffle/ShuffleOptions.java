package io.udfdispatch.cli.shuffle;

import io.udfdispatch.cli.failure.Failure;
import io.udfdispatch.shuffle.MergeOptions;
import io.udfdispatch.shuffle.Merger;
import io.udfdispatch.textfiles.SecretFile;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The arguments that say which shuffle services to call, and how. */
final class ShuffleOptions {
  @Parameters(arity = "1..*", paramLabel = "HOST:PORT", description = "The shuffle services.")
  List<String> services = new ArrayList<>();

  @Option(names = "--app", required = true, paramLabel = "ID", description = "The application.")
  String application = "";

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "How long to wait for an answer. Default: 10s.")
  Duration timeout = MergeOptions.DEFAULT.answerTime();

  @Option(
      names = "--secret-file",
      paramLabel = "FILE",
      description = "Holds the value of spark.authenticate.secret.")
  @Nullable Path secretFile;

  List<Merger> mergers() {
    try {
      return services.stream().map(Merger::parse).toList();
    } catch (IllegalArgumentException e) {
      throw Failure.usage(e);
    }
  }

  MergeOptions mergeOptions() {
    try {
      MergeOptions.Builder options = MergeOptions.builder().answerTime(timeout);
      if (secretFile != null) {
        options.secret(SecretFile.read(secretFile));
      }
      return options.build();
    } catch (IllegalArgumentException | IOException e) {
      throw Failure.usage(e);
    }
  }
}

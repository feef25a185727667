package io.udfdispatch.cli.check;

import io.udfdispatch.api.Udf;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.cli.failure.Failure;
import io.udfdispatch.cli.function.FunctionOptions;
import io.udfdispatch.cli.platform.SettingOptions;
import io.udfdispatch.conformance.Conformance;
import io.udfdispatch.embedded.Platform;
import io.udfdispatch.supervisor.Supervisor;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import org.slf4j.LoggerFactory;

/** One check, on the supervisor of a platform of its own. */
final class CheckRun {
  private CheckRun() {}

  /** Returns the exit code. */
  static int run(
      FunctionOptions function,
      SettingOptions settings,
      List<String> rules,
      Duration timeout,
      PrintWriter out)
      throws InterruptedException {
    Conformance conformance;
    try {
      conformance = new Conformance(rules, timeout);
    } catch (IllegalArgumentException unknownRule) {
      throw Failure.usage(String.valueOf(unknownRule.getMessage()));
    }
    Udf echo = function.function().build();
    // SLF4J complains on stderr if a second thread uses it while the first is setting it up.
    LoggerFactory.getILoggerFactory();
    Conformance.Result result;
    try (Platform platform = settings.start(Platform.builder().share(Supervisor.class))) {
      WorkerSpecification worker = function.worker(() -> platform);
      result = conformance.check(platform.service(Supervisor.class), worker, echo, out::println);
    }
    if (result.status() == Conformance.Status.UNFIT_PAYLOAD) {
      throw Failure.usage(result.message());
    }
    // Only now has the last worker printed its last line.
    System.err.println(result.message());
    return result.status() == Conformance.Status.CONFORMS ? 0 : Failure.FAILED;
  }
}

package io.udfdispatch.cli.check;

import io.udfdispatch.api.Udf;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.cli.failure.Failure;
import io.udfdispatch.conformance.Conformance;
import io.udfdispatch.embedded.Platform;
import io.udfdispatch.supervisor.Supervisor;

/** One check, on the supervisor of a platform of its own. */
final class CheckRun {
  private CheckRun() {}

  /** Returns the exit code. */
  static int run(CheckCommand options) throws InterruptedException {
    Conformance conformance;
    try {
      conformance = new Conformance(options.rules, options.timeout);
    } catch (IllegalArgumentException unknownRule) {
      throw Failure.usage(unknownRule);
    }
    Udf echo = options.function.function().build();
    Conformance.Result result;
    try (Platform platform = options.settings.start(Platform.builder().share(Supervisor.class))) {
      WorkerSpecification worker = options.function.worker(echo, () -> platform);
      result =
          conformance.check(platform.service(Supervisor.class), worker, echo, System.out::println);
    }
    if (result.status() == Conformance.Status.UNFIT_PAYLOAD) {
      throw Failure.usage(result.message());
    }
    // The platform has closed, so no output of a worker can follow this.
    System.err.println(result.message());
    return result.status() == Conformance.Status.CONFORMS ? 0 : Failure.FAILED;
  }
}

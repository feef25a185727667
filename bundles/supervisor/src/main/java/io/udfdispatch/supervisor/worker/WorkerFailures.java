package io.udfdispatch.supervisor.worker;

import io.udfdispatch.api.Command;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.supervisor.process.ExitStatus;
import io.udfdispatch.support.Words;
import java.io.IOException;
import java.util.concurrent.CompletionException;

/** The words for each way in which a worker fails to start, or ends too soon. */
final class WorkerFailures {
  private final String function;
  private final Command runner;
  private final WorkerLimits limits;

  WorkerFailures(String function, WorkerSpecification specification, WorkerLimits limits) {
    this.function = function;
    this.runner = specification.runner().orElseThrow();
    this.limits = limits;
  }

  UdfException cannotLaunch(IOException reason) {
    return start("cannot start: " + reason.getMessage()).cause(reason).build();
  }

  UdfException exitedEarly(ExitStatus status) {
    return status.addTo(start(status + " before it accepted a connection.")).build();
  }

  UdfException neverConnected(String address) {
    return start(
            "did not accept a connection at %s within %s. It must listen where --connection says. If it is only slow, raise the specification's initializationTimeoutMs, up to %s."
                .formatted(address, Words.duration(limits.start()), Words.duration(limits.cap())))
        .retryable(true)
        .build();
  }

  UdfException notWanted() {
    return UdfException.of(
        Kind.UNAVAILABLE, "The worker for " + function + " was stopped while it was starting.");
  }

  UdfException died(ExitStatus status, String lastOutput) {
    String summary = "The worker running " + function + " " + status + ".";
    return status
        .addTo(UdfException.builder(Kind.WORKER_DIED, summary))
        .lastOutput(lastOutput)
        .build();
  }

  UdfException hung(String lastOutput) {
    return UdfException.builder(
            Kind.TIMEOUT,
            "The worker running %s hung: for %s it answered no heartbeat and used no processor time, so it is being killed."
                .formatted(function, Words.duration(limits.hungAfter())))
        .lastOutput(lastOutput)
        .build();
  }

  /** Makes a failure of whatever was thrown, with the worker's output unless it has its own. */
  UdfException explain(Throwable thrown, String lastOutput) {
    Throwable cause =
        thrown instanceof CompletionException && thrown.getCause() != null
            ? thrown.getCause()
            : thrown;
    UdfException failure =
        cause instanceof UdfException known
            ? known
            : start("could not be connected to: " + cause).cause(cause).build();
    return failure.lastOutput().isEmpty()
        ? failure.toBuilder().lastOutput(lastOutput).build()
        : failure;
  }

  private UdfException.Builder start(String deed) {
    return UdfException.builder(
        Kind.WORKER_START, "The worker for " + function + " (" + runner + ") " + deed);
  }
}

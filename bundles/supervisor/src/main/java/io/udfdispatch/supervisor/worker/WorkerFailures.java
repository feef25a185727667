package io.udfdispatch.supervisor.worker;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.api.Command;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.supervisor.process.ExitStatus;
import io.udfdispatch.support.Causes;
import io.udfdispatch.support.Words;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** The errors for a worker that fails to start, or ends too soon. */
final class WorkerFailures {
  private static final long MEBIBYTE = 1 << 20;

  private final Command runner;
  private final WorkerLimits limits;

  WorkerFailures(Command runner, WorkerLimits limits) {
    this.runner = runner;
    this.limits = limits;
  }

  Diagnosis cannotLaunch(IOException reason) {
    return function ->
        start(function, "cannot start: " + reason.getMessage()).cause(reason).build();
  }

  Diagnosis shortage(String what) {
    return function -> start(function, "cannot start. " + what).retryable(true).build();
  }

  Diagnosis portTaken(IOException reason) {
    return function ->
        start(function, "was sent nothing. " + reason.getMessage())
            .retryable(true)
            .cause(reason)
            .build();
  }

  Diagnosis exitedEarly(ExitStatus status) {
    return function ->
        status.addTo(start(function, status + " before it accepted a connection.")).build();
  }

  Diagnosis neverConnected(String address) {
    return late("accept a connection at " + address, "listen where --connection says");
  }

  Diagnosis neverAnswered() {
    return late("answer on its stdout", "read its stdin, and flush its answer");
  }

  private Diagnosis late(String missedStep, String advice) {
    String problem =
        "did not %s within %s. It must %s. If it is only slow, raise the specification's initializationTimeoutMs, up to %s."
            .formatted(
                missedStep, Words.duration(limits.start()), advice, Words.duration(limits.cap()));
    return function -> start(function, problem).retryable(true).build();
  }

  /**
   * Why connecting failed, if that is more helpful than the worker's exit status. A failed
   * connection closes the worker's stdin, so the exit may be only a consequence.
   */
  Optional<Diagnosis> connectFailure(CompletableFuture<?> connected) {
    try {
      connected.getNow(null);
    } catch (CompletionException e) {
      Throwable cause = e.getCause();
      if (cause instanceof UdfException known && known.kind() == Kind.PROTOCOL) {
        return Optional.of(
            function -> start(function, "cannot be used. " + known.summary()).build());
      }
      if (cause instanceof LinkageError
          || (cause instanceof UdfException known && known.kind() == Kind.DISPATCHER)) {
        return Optional.of(thrown(e));
      }
    }
    return Optional.empty();
  }

  Diagnosis died(ExitStatus status) {
    String hint =
        status.signal().filter("SIGKILL"::equals).isPresent()
            ? " The host did not send it; the system does when memory runs out."
            : "";
    return function ->
        status.addTo(running(Kind.WORKER_DIED, function, status + "." + hint)).build();
  }

  Diagnosis hung() {
    String problem =
        "hung: for %s it answered no heartbeat and used no processor time, so it is being killed."
            .formatted(Words.duration(limits.hungAfter()));
    return function -> running(Kind.TIMEOUT, function, problem).build();
  }

  Diagnosis tooLarge(long bytes, long cap) {
    long roundedUp = (bytes + MEBIBYTE - 1) / MEBIBYTE * MEBIBYTE;
    String problem =
        "was killed for using %s of memory, with its children, over its cap of %s (maxWorkerBytes). Use smaller batches, or raise the cap."
            .formatted(Words.bytes(roundedUp), Words.bytes(cap));
    return function -> running(Kind.LIMIT, function, problem).build();
  }

  /** For whatever a connector or connection threw. */
  Diagnosis thrown(Throwable thrown) {
    Throwable cause = Causes.ofFuture(thrown);
    if (cause instanceof LinkageError || cause instanceof ConnectorFault) {
      Throwable fault = cause instanceof ConnectorFault ? requireNonNull(cause.getCause()) : cause;
      return function ->
          UdfException.builder(
                  Kind.DISPATCHER, "The dispatcher for " + function + " threw " + fault)
              .cause(fault)
              .build();
    }
    return function ->
        cause instanceof UdfException known
            ? known
            : start(function, "could not be connected to: " + cause).cause(cause).build();
  }

  private UdfException.Builder start(String function, String problem) {
    return UdfException.builder(
        Kind.WORKER_START, "The worker for " + function + " (" + runner + ") " + problem);
  }

  private static UdfException.Builder running(Kind kind, String function, String problem) {
    return UdfException.builder(kind, "The worker running " + function + " " + problem);
  }
}

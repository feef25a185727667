package io.udfdispatch.conformance.rules;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.conformance.stdio.FrameException;
import io.udfdispatch.conformance.stdio.StdioWire;
import io.udfdispatch.conformance.wire.RunningWorker;
import io.udfdispatch.conformance.wire.Wire;
import io.udfdispatch.support.Words;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import org.apache.spark.udf.worker.Init;
import org.apache.spark.udf.worker.ShutdownResponse;
import org.apache.spark.udf.worker.WorkerRequest;
import org.apache.spark.udf.worker.WorkerResponse;

/** What one rule uses of a worker: its streams, its Manage calls, and a transcript of both. */
final class RuleContext implements AutoCloseable {
  private final RunningWorker worker;
  private final Init init;
  private final Timeouts timeouts;
  private final Transcript sent = new Transcript();
  private final Transcript received = new Transcript();
  private final List<CheckedStream> streams = new ArrayList<>();
  private boolean transportFailed;

  RuleContext(RunningWorker worker, Init init, Timeouts timeouts) {
    this.worker = worker;
    this.init = init;
    this.timeouts = timeouts;
  }

  /** A valid Init, for a rule to change. */
  Init.Builder init() {
    return init.toBuilder();
  }

  Timeouts timeouts() {
    return timeouts;
  }

  Transcript sent() {
    return sent;
  }

  Transcript received() {
    return received;
  }

  Wire wire() {
    return worker.wire();
  }

  /** Only for a worker that speaks frames. */
  StdioWire frames() {
    return (StdioWire) wire();
  }

  /** How the worker has broken the frame format, if it speaks that and has. */
  Optional<FrameException> fault() {
    return wire() instanceof StdioWire frames ? frames.fault() : Optional.empty();
  }

  String lastOutput() {
    return worker.lastOutput();
  }

  /** A stream on which nothing has been sent. */
  CheckedStream open() {
    return open(wire());
  }

  CheckedStream open(Wire wire) {
    CheckedStream stream = new CheckedStream(this, wire, streams.size() + 1);
    streams.add(stream);
    return stream;
  }

  /** A stream that has been sent a changed Init. The remark says how it was changed. */
  CheckedStream open(Init.Builder init, String remark) {
    return open().send(Requests.handshake(init), remark);
  }

  /** A stream on which the worker has accepted the payload. */
  CheckedStream session() throws InterruptedException {
    return open(init(), "").awaitAcceptance();
  }

  CompletableFuture<WorkerResponse> ask(WorkerRequest request) {
    sent.add(Descriptions.of(request));
    return wire().manage(request);
  }

  /** The answer to a Manage call, or empty if the call failed. */
  Optional<WorkerResponse> answer(CompletableFuture<WorkerResponse> call, String expected)
      throws InterruptedException {
    if (!completes(call, timeouts.answer())) {
      throw timedOut(expected);
    }
    try {
      WorkerResponse response = call.join();
      received.add(Descriptions.of(response));
      return Optional.of(response);
    } catch (CompletionException e) {
      transportFailed(String.valueOf(requireNonNull(e.getCause()).getMessage()));
      return Optional.empty();
    }
  }

  void heartbeat() throws InterruptedException {
    awaitHeartbeat(ask(Requests.HEARTBEAT));
  }

  void awaitHeartbeat(CompletableFuture<WorkerResponse> call) throws InterruptedException {
    String expected = "HeartbeatResponse";
    RuleViolation.unless(
        answer(call, expected).filter(WorkerResponse::hasHeartbeat).isPresent(), expected);
  }

  ShutdownResponse awaitShutdown(CompletableFuture<WorkerResponse> call)
      throws InterruptedException {
    String expected = "ShutdownResponse";
    return answer(call, expected)
        .filter(WorkerResponse::hasShutdown)
        .orElseThrow(() -> new RuleViolation(expected))
        .getShutdown();
  }

  UdfException awaitExit() throws InterruptedException {
    String expected = "the process to exit";
    if (!completes(worker.exit(), timeouts.answer())) {
      throw timedOut(expected);
    }
    RuleViolation.unless(worker.exit().join().kind() == Kind.WORKER_DIED, expected);
    return worker.exit().join();
  }

  /** Waits for a condition about the frames, without reading any stream. */
  void awaitFrames(String expected, BooleanSupplier condition) throws InterruptedException {
    if (!frames().await(timeouts.answer(), condition)) {
      transportFailed(frames().end().orElseThrow(() -> timedOut(expected)));
      throw new RuleViolation(expected);
    }
  }

  /** Leaves the worker alone for a moment, and reads nothing. */
  void idle() throws InterruptedException {
    completes(worker.exit(), timeouts.pause());
  }

  RuleViolation timedOut(String expected) {
    received.add("then nothing of that within " + Words.duration(timeouts.answer()));
    return new RuleViolation(expected);
  }

  void transportFailed(String reason) {
    transportFailed = true;
    // A fault is short already, and its bytes must be shown as they are.
    received.add(fault().isPresent() ? reason : Descriptions.cut(reason, 200));
  }

  /** What became of the process, if it is gone. Its sockets close before its status is known. */
  Optional<UdfException> death() throws InterruptedException {
    boolean dying = transportFailed && fault().isEmpty();
    return completes(worker.exit(), dying ? timeouts.ending() : Duration.ZERO)
        ? Optional.of(worker.exit().join())
        : Optional.empty();
  }

  /** Ends the streams, and returns whether the worker has closed them all. */
  boolean finishUp() throws InterruptedException {
    boolean closed = true;
    for (CheckedStream stream : streams) {
      closed &= stream.finishUp();
    }
    return closed;
  }

  /** Whether the worker still answers, so that the next rule is not blamed for its death. */
  boolean stillAnswers() throws InterruptedException {
    CompletableFuture<WorkerResponse> call = wire().manage(Requests.HEARTBEAT);
    boolean answered = completes(call, timeouts.ending());
    transportFailed |= call.isCompletedExceptionally();
    return answered && !call.isCompletedExceptionally();
  }

  @Override
  public void close() {
    streams.forEach(CheckedStream::abandon);
  }

  static boolean completes(Future<?> future, Duration limit) throws InterruptedException {
    try {
      future.get(limit.toNanos(), NANOSECONDS);
      return true;
    } catch (ExecutionException | TimeoutException e) {
      return future.isDone();
    }
  }
}

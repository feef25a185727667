package io.udfdispatch.conformance.rules;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.conformance.wire.Fault;
import io.udfdispatch.conformance.wire.FramedWire;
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
import org.apache.spark.udf.worker.Init;
import org.apache.spark.udf.worker.ShutdownResponse;
import org.apache.spark.udf.worker.WorkerRequest;
import org.apache.spark.udf.worker.WorkerResponse;

/** One rule's hold on a worker: its streams, its Manage calls, and the record of both. */
final class Probe implements AutoCloseable {
  private final RunningWorker worker;
  private final Requests requests;
  private final Patience patience;
  private final Transcript sent = new Transcript();
  private final Transcript received = new Transcript();
  private final List<Dialogue> dialogues = new ArrayList<>();
  private boolean transportFailed;

  Probe(RunningWorker worker, Requests requests, Patience patience) {
    this.worker = worker;
    this.requests = requests;
    this.patience = patience;
  }

  Requests requests() {
    return requests;
  }

  Patience patience() {
    return patience;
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
  Pipes pipes() {
    return new Pipes(this, (FramedWire) wire());
  }

  /** How the worker has broken the frame format, if it speaks that and has. */
  Optional<Fault> fault() {
    return wire() instanceof FramedWire frames ? frames.fault() : Optional.empty();
  }

  String lastOutput() {
    return worker.lastOutput();
  }

  /** A stream on which nothing has been sent. */
  Dialogue open() {
    return open(wire());
  }

  Dialogue open(Wire wire) {
    Dialogue dialogue = new Dialogue(this, wire, dialogues.size() + 1);
    dialogues.add(dialogue);
    return dialogue;
  }

  /** A stream that has been sent a changed Init. The remark says how it was changed. */
  Dialogue open(Init.Builder init, String remark) {
    return open().send(Requests.handshake(init), remark);
  }

  /** A stream on which the worker has accepted the payload. */
  Dialogue session() throws InterruptedException {
    return open(requests.init(), "").awaitAcceptance();
  }

  CompletableFuture<WorkerResponse> ask(WorkerRequest request) {
    sent.add(Descriptions.of(request));
    return wire().manage(request);
  }

  /** The answer to a Manage call, or empty if the call failed. */
  Optional<WorkerResponse> answer(CompletableFuture<WorkerResponse> call, String expected)
      throws InterruptedException {
    if (!completes(call, patience.answer())) {
      throw silence(expected);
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
    Breach.unless(
        answer(call, expected).filter(WorkerResponse::hasHeartbeat).isPresent(), expected);
  }

  ShutdownResponse awaitShutdown(CompletableFuture<WorkerResponse> call)
      throws InterruptedException {
    String expected = "ShutdownResponse";
    return answer(call, expected)
        .filter(WorkerResponse::hasShutdown)
        .orElseThrow(() -> new Breach(expected))
        .getShutdown();
  }

  UdfException awaitExit() throws InterruptedException {
    String expected = "the process to exit";
    if (!completes(worker.exit(), patience.answer())) {
      throw silence(expected);
    }
    Breach.unless(worker.exit().join().kind() == Kind.WORKER_DIED, expected);
    return worker.exit().join();
  }

  /** Leaves the worker alone for a moment, and reads nothing. */
  void idle() throws InterruptedException {
    completes(worker.exit(), patience.pause());
  }

  Breach silence(String expected) {
    received.add("then nothing of that within " + Words.duration(patience.answer()));
    return new Breach(expected);
  }

  void transportFailed(String reason) {
    transportFailed = true;
    // A fault is short already, and its bytes must be shown as they are.
    received.add(fault().isPresent() ? reason : Descriptions.cut(reason, 200));
  }

  /** What became of the process, if it is gone. Its sockets close before its status is known. */
  Optional<UdfException> death() throws InterruptedException {
    boolean dying = transportFailed && fault().isEmpty();
    return completes(worker.exit(), dying ? patience.ending() : Duration.ZERO)
        ? Optional.of(worker.exit().join())
        : Optional.empty();
  }

  /** Ends the streams, and returns whether the worker has closed them all. */
  boolean conclude() throws InterruptedException {
    boolean closed = true;
    for (Dialogue dialogue : dialogues) {
      closed &= dialogue.conclude();
    }
    return closed;
  }

  /** Whether the worker still answers, so that its death is not laid to the next rule. */
  boolean stillAnswers() throws InterruptedException {
    CompletableFuture<WorkerResponse> call = wire().manage(Requests.HEARTBEAT);
    boolean answered = completes(call, patience.ending());
    transportFailed |= call.isCompletedExceptionally();
    return answered && !call.isCompletedExceptionally();
  }

  @Override
  public void close() {
    dialogues.forEach(Dialogue::abandon);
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

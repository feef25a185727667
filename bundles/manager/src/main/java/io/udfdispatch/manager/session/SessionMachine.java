package io.udfdispatch.manager.session;

import io.udfdispatch.api.Outcome;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.spi.BatchBuffer;
import io.udfdispatch.spi.EngineEvent;
import io.udfdispatch.spi.StaleWorkerException;
import io.udfdispatch.spi.WorkerEvent;
import io.udfdispatch.spi.WorkerStream.Ending;
import io.udfdispatch.support.Causes;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Optional;

/**
 * The protocol's rules for the engine: what may be sent when, what each event from the worker
 * means, and how the session ends. It never waits, reads a clock or calls foreign code. Guarded by
 * the session's lock.
 */
final class SessionMachine {
  /** A session moves down this list, and may skip phases. Only a retry goes back to the start. */
  enum Phase {
    /** Waiting for a dispatcher and a worker. Nothing has been sent on the current stream. */
    CONNECTING,
    /** Init has been sent. */
    INITIALIZING,
    /** The worker has the function, and takes input. */
    STREAMING,
    /** Finish has been sent. */
    FINISHING,
    /** Cancel has been sent. */
    CANCELLING,
    /** The outcome is known, and the stream is closed. */
    ENDED
  }

  private final Udf udf;
  private final SessionLimits limits;
  private final StreamCalls calls;
  private final OutputQueue output;
  private final ByteBudget unsent;
  private final SessionFailures failures = new SessionFailures();

  private Phase phase = Phase.CONNECTING;
  private ByteBuffer unsentPayload = ByteBuffer.allocate(0);
  private boolean started;
  private boolean retried;
  private boolean initSent;
  private boolean initAnswered;
  private boolean initialized;
  private boolean finishSent;
  private boolean workerFailed;
  private Optional<ByteBuffer> initData = Optional.empty();
  private Optional<Outcome> outcome = Optional.empty();

  SessionMachine(Udf udf, SessionLimits limits, StreamCalls calls, OutputQueue output) {
    this.udf = udf;
    this.limits = limits;
    this.calls = calls;
    this.output = output;
    this.unsent = new ByteBudget(limits.inFlightBytes());
  }

  Phase phase() {
    return phase;
  }

  /** Whether it has ever had a worker. */
  boolean hasStarted() {
    return started;
  }

  /** Whether its first stream has been replaced by a second. */
  boolean hasRetried() {
    return retried;
  }

  /** The failure so far, which a session has before it has an outcome. */
  Optional<UdfException> failure() {
    return failures.failure();
  }

  boolean isInitialized() {
    return initialized;
  }

  Optional<ByteBuffer> initData() {
    return initData.map(ByteBuffer::asReadOnlyBuffer);
  }

  Optional<Outcome> outcome() {
    return outcome;
  }

  boolean takesInput() {
    return phase == Phase.STREAMING && unsent.hasRoom();
  }

  /** The dispatcher wants no more than this queued. */
  void limitInput(long bytes) {
    unsent.lowerTo(bytes);
  }

  /** A worker is connected. */
  void start() {
    if (phase != Phase.CONNECTING) {
      return;
    }
    moveTo(Phase.INITIALIZING);
    started = true;
    initSent = true;
    boolean chunked = udf.payload().remaining() > limits.payloadChunkBytes();
    if (chunked) {
      unsentPayload = udf.payload();
    }
    calls.send(new EngineEvent.Init(udf, chunked));
    output.startReceiving();
    sendChunks();
  }

  void send(BatchBuffer batch, int size) {
    if (phase == Phase.STREAMING) {
      unsent.charge(size);
      calls.send(new EngineEvent.Data(batch));
    } else {
      calls.release(batch);
    }
  }

  void finish() {
    if (phase == Phase.STREAMING) {
      moveTo(Phase.FINISHING);
      finishSent = true;
      calls.send(new EngineEvent.Finish());
    }
  }

  /** This side gives up: a cancel, a time-out, or input that failed. */
  void abort(UdfException reason) {
    if (phase == Phase.ENDED) {
      return;
    }
    output.clear();
    if (phase == Phase.CONNECTING) {
      fail(reason);
    } else if (phase != Phase.CANCELLING) {
      failures.add(reason);
      sendCancel(reason.summary());
    }
  }

  /** Ends the session at once. The stream is broken, so no cancel is sent. */
  void fail(UdfException failure) {
    if (phase != Phase.ENDED) {
      failures.add(failure);
      end(Ending.BROKEN, Map.of(), Optional.empty());
    }
  }

  void onFailure(UdfException failure) {
    // No batch is sent before Init is answered, so a retry cannot process one twice.
    boolean mayRetry = !retried && (phase == Phase.CONNECTING || phase == Phase.INITIALIZING);
    if (mayRetry && Causes.chain(failure).anyMatch(StaleWorkerException.class::isInstance)) {
      retry(failure);
    } else {
      fail(failure);
    }
  }

  private void retry(UdfException failure) {
    phase = Phase.CONNECTING;
    retried = true;
    initSent = false;
    unsent.clear();
    output.stopReceiving();
    calls.replaceStream(failure);
  }

  void onSent(int bytes) {
    unsent.refund(bytes);
    sendChunks();
  }

  void onWorkerGone() {
    output.liftLimit();
  }

  void onEnd() {
    violation("ended the stream without " + (initAnswered ? "a terminator" : "answering Init"));
  }

  /**
   * Separate from other events, because the listener gets the batch's bytes before it takes the
   * lock.
   */
  void onData(BatchBuffer batch, ByteBuffer bytes) {
    if (phase != Phase.ENDED && initAnswered && !workerFailed && output.expectsBatch()) {
      output.add(batch, bytes);
      return;
    }
    calls.release(batch);
    if (!initAnswered || workerFailed) {
      violation(initAnswered ? "sent data after an error" : "sent data before InitResponse");
    } else if (phase != Phase.ENDED) {
      fail(UdfException.of(Kind.DISPATCHER, "The dispatcher delivered a batch unrequested."));
    }
  }

  void onControl(WorkerEvent event) {
    if (phase == Phase.ENDED) {
      return;
    }
    if (event instanceof WorkerEvent.Initialized answer) {
      onInitialized(answer);
    } else if (event instanceof WorkerEvent.Failed failed) {
      onFailed(failed.error());
    } else if (event instanceof WorkerEvent.Finished finished) {
      onFinished(finished);
    } else if (event instanceof WorkerEvent.Cancelled cancelled) {
      onCancelled(cancelled);
    }
  }

  private void onInitialized(WorkerEvent.Initialized answer) {
    if (initAnswered || !initSent) {
      violation(initAnswered ? "sent a second InitResponse" : "sent InitResponse before Init");
      return;
    }
    initAnswered = true;
    if (answer.error().isPresent()) {
      onFailed(answer.error().get());
    } else if (unsentPayload.hasRemaining()) {
      violation("sent InitResponse before the payload's last chunk");
    } else if (phase == Phase.INITIALIZING) {
      initialized = true;
      initData = answer.data();
      moveTo(Phase.STREAMING);
    }
  }

  private void onFailed(UdfException error) {
    failures.add(named(error));
    if (!initAnswered || workerFailed) {
      violation(initAnswered ? "sent a second error" : "sent ErrorResponse before InitResponse");
      return;
    }
    workerFailed = true;
    if (phase != Phase.CANCELLING) {
      sendCancel("The worker reported an error.");
    }
  }

  private void onFinished(WorkerEvent.Finished finished) {
    finished.error().map(this::named).ifPresent(failures::addFromTerminator);
    if (!finishSent) {
      violation("sent FinishResponse before " + (initAnswered ? "Finish" : "InitResponse"));
    } else if (workerFailed) {
      violation("sent FinishResponse after an error");
    } else {
      end(Ending.CLEAN, finished.metrics(), finished.data());
    }
  }

  private void onCancelled(WorkerEvent.Cancelled cancelled) {
    cancelled.error().map(this::named).ifPresent(failures::addFromTerminator);
    if (phase == Phase.CANCELLING) {
      end(Ending.CLEAN, cancelled.metrics(), Optional.empty());
    } else {
      violation("sent CancelResponse before " + (initAnswered ? "Cancel" : "InitResponse"));
    }
  }

  private void sendChunks() {
    while (phase == Phase.INITIALIZING && unsentPayload.hasRemaining() && unsent.hasRoom()) {
      int size = Math.min(unsentPayload.remaining(), limits.payloadChunkBytes());
      ByteBuffer chunk = unsentPayload.slice(unsentPayload.position(), size);
      unsentPayload.position(unsentPayload.position() + size);
      unsent.charge(size);
      calls.send(new EngineEvent.PayloadChunk(chunk, !unsentPayload.hasRemaining()));
    }
  }

  private void sendCancel(String reason) {
    moveTo(Phase.CANCELLING);
    calls.send(new EngineEvent.Cancel(reason));
    output.discardArrivals();
  }

  private void violation(String breach) {
    if (phase != Phase.ENDED) {
      String summary = "The worker running %s broke the protocol: it %s.";
      fail(UdfException.of(Kind.PROTOCOL, summary.formatted(udf.name(), breach)));
    }
  }

  private UdfException named(UdfException error) {
    return error.toBuilder().summary(udf.name() + " failed: " + error.summary()).build();
  }

  private void end(Ending ending, Map<String, String> metrics, Optional<ByteBuffer> finishData) {
    moveTo(Phase.ENDED);
    outcome = Optional.of(new SessionOutcome(failures.failure(), finishData, metrics));
    output.stopReceiving();
    calls.close(ending);
  }

  private void moveTo(Phase next) {
    if (next.compareTo(phase) <= 0) {
      throw new AssertionError("A session cannot go from " + phase + " to " + next);
    }
    phase = next;
  }
}

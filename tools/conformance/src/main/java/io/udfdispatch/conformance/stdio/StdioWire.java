package io.udfdispatch.conformance.stdio;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.protobuf.ByteString;
import io.udfdispatch.conformance.wire.StreamEvent;
import io.udfdispatch.conformance.wire.Wire;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.apache.spark.udf.worker.WorkerRequest;
import org.apache.spark.udf.worker.WorkerResponse;

/**
 * A wire of frames on stdin and stdout. It checks the format of each frame from the worker. Its
 * monitor also guards its calls and its memory.
 */
public final class StdioWire implements Wire {
  private final FrameQueue outgoing;
  private final OfferedMemory memory;

  /** Ended streams stay, since a rule may ask what came on them afterwards. */
  private final Map<Integer, StdioCall> calls = new HashMap<>();

  private final Map<Integer, CompletableFuture<WorkerResponse>> unanswered = new HashMap<>();

  /** Starts far above the streams' ids, since a rule may use those for a Manage call. */
  private int lastManageId = 1_000_000;

  private boolean offered;
  private boolean keeping;
  private Optional<Map<String, String>> hello = Optional.empty();
  private Optional<FrameException> fault = Optional.empty();
  private Optional<String> end = Optional.empty();

  StdioWire(FrameQueue outgoing, OfferedMemory memory) {
    this.outgoing = outgoing;
    this.memory = memory;
  }

  /** Sends HELLO. Called once, and nothing is written before it. */
  public synchronized void sendHello(HelloVariant variant) {
    offered = variant == HelloVariant.MEMORY;
    try {
      outgoing.open(Hellos.write(variant, memory));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public synchronized StdioCall execute() {
    StdioCall call = new StdioCall(this, calls.size() + 1);
    calls.put(call.id(), call);
    send(Frame.of(Kind.OPEN, call.id()));
    end.ifPresent(reason -> call.end(new StreamEvent.Broken(reason)));
    return call;
  }

  @Override
  public synchronized CompletableFuture<WorkerResponse> manage(WorkerRequest request) {
    return manage(++lastManageId, request);
  }

  /** Makes a Manage call with this id. */
  public synchronized CompletableFuture<WorkerResponse> manage(int id, WorkerRequest request) {
    if (end.isPresent()) {
      return CompletableFuture.failedFuture(new IOException(end.get()));
    }
    CompletableFuture<WorkerResponse> answer = new CompletableFuture<>();
    unanswered.put(id, answer);
    send(new Frame(Kind.MANAGE, id, request.toByteString()));
    return answer;
  }

  /** A DATA goes as SHARED if it can. */
  synchronized void send(Frame frame) {
    boolean shares = frame.kind() == Kind.DATA && sharesMemory() && end.isEmpty();
    try {
      outgoing.add(shares ? memory.lend(frame.stream(), frame.body()).orElse(frame) : frame);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Sends a frame on stream 0, whether the format allows it or not. */
  public void sendUnchecked(int kind, ByteString body) {
    outgoing.add(Frame.bytes(kind, 0, body));
  }

  /** Takes effect after the frames that have been sent. */
  public void closeStdin() {
    outgoing.close();
  }

  /** Returns when no more frames come. */
  void read(FrameInput stdout) {
    try {
      for (Optional<Frame> next = stdout.next(); next.isPresent(); next = stdout.next()) {
        receive(next.get());
      }
      endWith("the end of stdout");
    } catch (FrameException e) {
      onFault(e);
    } catch (IOException | UncheckedIOException e) {
      endWith("the end of stdout (" + e.getMessage() + ")");
    }
  }

  private synchronized void receive(Frame frame) throws IOException {
    if (end.isPresent()) {
      return;
    }
    notifyAll();
    FrameException.unless(!outgoing.isOverfull(), "the worker to keep reading stdin", frame);
    if (frame.kind() == Kind.HELLO || frame.kind() == Kind.FREE) {
      FrameException.unless(frame.stream() == 0, frame.kind() + " on stream 0", frame);
    }
    if (hello.isEmpty()) {
      hello = Optional.of(Hellos.read(frame));
      return;
    }
    switch (frame.kind()) {
      case HELLO -> throw new FrameException("only one HELLO", "a second HELLO");
      case OPEN, RESET ->
          throw new FrameException("no OPEN or RESET, which are the host's", frame.toString());
      case MANAGE -> onAnswer(frame);
      case FREE -> agreedMemory(frame).onFree(frame);
      case SHARED -> {
        callOf(frame).receive(frame, agreedMemory(frame).borrow(frame));
        freeUnlessKept();
      }
      case MESSAGE, DATA, CREDIT, END -> callOf(frame).receive(frame, frame.body());
    }
  }

  private void onAnswer(Frame frame) throws FrameException {
    CompletableFuture<WorkerResponse> answer = unanswered.get(frame.stream());
    if (answer == null) {
      throw new FrameException("one MANAGE for each call, with the call's id", frame.toString());
    }
    answer.complete(frame.parse(WorkerResponse.parser(), "a WorkerResponse in each MANAGE"));
    unanswered.remove(frame.stream());
  }

  private StdioCall callOf(Frame frame) throws FrameException {
    StdioCall call = calls.get(frame.stream());
    if (call == null) {
      throw new FrameException("the id of a stream that the host has opened", frame.toString());
    }
    return call;
  }

  private OfferedMemory agreedMemory(Frame frame) throws FrameException {
    FrameException.unless(sharesMemory(), "no SHARED or FREE unless memory is agreed", frame);
    return memory;
  }

  private void freeUnlessKept() {
    if (!keeping) {
      memory.giveBack().forEach(outgoing::add);
    }
  }

  private synchronized void onFault(FrameException found) {
    if (end.isEmpty()) {
      fault = Optional.of(found);
      endWith(found.found());
    }
  }

  private synchronized void endWith(String reason) {
    if (end.isEmpty()) {
      end = Optional.of(reason);
      calls.values().forEach(call -> call.end(new StreamEvent.Broken(reason)));
      unanswered.values().forEach(answer -> answer.completeExceptionally(new IOException(reason)));
      notifyAll();
    }
  }

  synchronized void close() throws IOException {
    endWith("the end of the connection");
    outgoing.close();
    memory.close();
  }

  /**
   * Blocks until a condition about this wire or its calls holds, no more frames come, or the time
   * is up. Returns whether it holds.
   */
  public synchronized boolean await(Duration limit, BooleanSupplier condition)
      throws InterruptedException {
    long deadline = System.nanoTime() + limit.toNanos();
    while (!condition.getAsBoolean() && end.isEmpty() && deadline - System.nanoTime() > 0) {
      NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
    return condition.getAsBoolean();
  }

  /** While this is on, no batch of the worker's is freed. */
  public synchronized void keepBatches(boolean keep) {
    keeping = keep;
    freeUnlessKept();
  }

  /** The keys and values of the worker's HELLO, once it has come. */
  public synchronized Optional<Map<String, String>> hello() {
    return hello;
  }

  /** Whether the worker has accepted a sound offer. Batches then go there while there is room. */
  public synchronized boolean sharesMemory() {
    return offered && hello.filter(values -> "yes".equals(values.get("memory"))).isPresent();
  }

  /** Whether the offered file has been neither created nor resized. */
  public synchronized boolean isOfferIntact() {
    return memory.isIntact();
  }

  /** How many of the host's batches the worker has not freed. */
  public synchronized int lentBatches() {
    return memory.lentBatches();
  }

  public synchronized Optional<FrameException> fault() {
    return fault;
  }

  /** Why no more frames come, once that is so. */
  public synchronized Optional<String> end() {
    return end;
  }

  @Override
  public Optional<Wire> via(Route route) {
    return Optional.empty();
  }
}

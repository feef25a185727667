package io.udfdispatch.conformance.stdio;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.udfdispatch.conformance.wire.Arrival;
import io.udfdispatch.conformance.wire.Fault;
import io.udfdispatch.conformance.wire.FramedCall;
import io.udfdispatch.conformance.wire.FramedWire;
import io.udfdispatch.conformance.wire.Greeting;
import io.udfdispatch.conformance.wire.Wire;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.spark.udf.worker.WorkerRequest;
import org.apache.spark.udf.worker.WorkerResponse;

/** The state of one worker's frames. Its monitor guards its calls and its memory too. */
final class StdioWire implements FramedWire {
  private final Outbox outbox;
  private final OfferedMemory memory;

  /** Ended streams stay, since a rule may ask what came on them afterwards. */
  private final Map<Integer, StdioCall> calls = new HashMap<>();

  private final Map<Integer, CompletableFuture<WorkerResponse>> unanswered = new HashMap<>();

  /** Clear of the streams' ids, which a rule may choose for a call. */
  private int lastManageId = 1_000_000;

  private boolean offered;
  private boolean keeping;
  private Optional<Map<String, String>> hello = Optional.empty();
  private Optional<Fault> fault = Optional.empty();
  private Optional<String> end = Optional.empty();

  StdioWire(Outbox outbox, OfferedMemory memory) {
    this.outbox = outbox;
    this.memory = memory;
  }

  @Override
  public synchronized void greet(Greeting greeting) {
    offered = greeting == Greeting.MEMORY;
    try {
      outbox.open(Hellos.write(greeting, memory));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public synchronized FramedCall execute(Consumer<Arrival> listener) {
    StdioCall call = new StdioCall(this, calls.size() + 1, listener);
    calls.put(call.id(), call);
    send(Frame.of(Kind.OPEN, call.id()));
    end.ifPresent(reason -> call.end(new Arrival.Broken(reason)));
    return call;
  }

  @Override
  public synchronized CompletableFuture<WorkerResponse> manage(WorkerRequest request) {
    return manage(++lastManageId, request);
  }

  @Override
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
      outbox.add(shares ? memory.lend(frame.stream(), frame.body()).orElse(frame) : frame);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void sendUnchecked(int kind, ByteString body) {
    outbox.add(Frame.bytes(kind, 0, body));
  }

  @Override
  public void closeStdin() {
    outbox.close();
  }

  /** Returns when no more frames come. */
  void read(FrameInput stdout) {
    try {
      for (Optional<Frame> next = stdout.next(); next.isPresent(); next = stdout.next()) {
        receive(next.get());
      }
      endWith("the end of stdout");
    } catch (FaultException e) {
      onFault(e.fault());
    } catch (IOException | UncheckedIOException e) {
      endWith("the end of stdout (" + e.getMessage() + ")");
    }
  }

  private synchronized void receive(Frame frame) throws IOException {
    if (end.isPresent()) {
      return;
    }
    notifyAll();
    FaultException.unless(!outbox.isOverfull(), "the worker to keep reading stdin", frame);
    if (frame.kind() == Kind.HELLO || frame.kind() == Kind.FREE) {
      FaultException.unless(frame.stream() == 0, frame.kind() + " on stream 0", frame);
    }
    if (hello.isEmpty()) {
      hello = Optional.of(Hellos.read(frame));
      return;
    }
    switch (frame.kind()) {
      case HELLO -> throw new FaultException("only one HELLO", "a second HELLO");
      case OPEN, RESET ->
          throw new FaultException("no OPEN or RESET, which are the host's", frame.toString());
      case MANAGE -> onAnswer(frame);
      case FREE -> agreedMemory(frame).onFree(frame);
      case SHARED -> {
        callOf(frame).receive(frame, agreedMemory(frame).borrow(frame));
        freeUnlessKept();
      }
      case MESSAGE, DATA, CREDIT, END -> callOf(frame).receive(frame, frame.body());
    }
  }

  private void onAnswer(Frame frame) throws FaultException {
    CompletableFuture<WorkerResponse> answer = unanswered.get(frame.stream());
    if (answer == null) {
      throw new FaultException("one MANAGE for each call, with the call's id", frame.toString());
    }
    try {
      answer.complete(WorkerResponse.parseFrom(frame.body()));
      unanswered.remove(frame.stream());
    } catch (InvalidProtocolBufferException e) {
      throw new FaultException(
          "a WorkerResponse in each MANAGE", frame + " with " + FrameInput.quote(frame.body()));
    }
  }

  private StdioCall callOf(Frame frame) throws FaultException {
    StdioCall call = calls.get(frame.stream());
    if (call == null) {
      throw new FaultException("the id of a stream that the host has opened", frame.toString());
    }
    return call;
  }

  private OfferedMemory agreedMemory(Frame frame) throws FaultException {
    FaultException.unless(sharesMemory(), "no SHARED or FREE unless memory is agreed", frame);
    return memory;
  }

  private void freeUnlessKept() {
    if (!keeping) {
      memory.giveBack().forEach(outbox::add);
    }
  }

  private synchronized void onFault(Fault found) {
    if (end.isEmpty()) {
      fault = Optional.of(found);
      endWith(found.found());
    }
  }

  private synchronized void endWith(String reason) {
    if (end.isEmpty()) {
      end = Optional.of(reason);
      calls.values().forEach(call -> call.end(new Arrival.Broken(reason)));
      unanswered.values().forEach(answer -> answer.completeExceptionally(new IOException(reason)));
      notifyAll();
    }
  }

  synchronized void close() throws IOException {
    endWith("the end of the connection");
    outbox.close();
    memory.close();
  }

  @Override
  public synchronized boolean await(Duration limit, BooleanSupplier condition)
      throws InterruptedException {
    long deadline = System.nanoTime() + limit.toNanos();
    while (!condition.getAsBoolean() && end.isEmpty() && deadline - System.nanoTime() > 0) {
      NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
    return condition.getAsBoolean();
  }

  @Override
  public synchronized void keepBatches(boolean keep) {
    keeping = keep;
    freeUnlessKept();
  }

  @Override
  public synchronized Optional<Map<String, String>> hello() {
    return hello;
  }

  @Override
  public synchronized boolean sharesMemory() {
    return offered && hello.filter(values -> "yes".equals(values.get("memory"))).isPresent();
  }

  @Override
  public synchronized boolean isOfferIntact() {
    return memory.isIntact();
  }

  @Override
  public synchronized int lentBatches() {
    return memory.lentBatches();
  }

  @Override
  public synchronized Optional<Fault> fault() {
    return fault;
  }

  @Override
  public synchronized Optional<String> end() {
    return end;
  }

  @Override
  public Optional<Wire> via(Route route) {
    return Optional.empty();
  }
}

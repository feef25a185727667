package io.udfdispatch.conformance.stdio;

import com.google.protobuf.ByteString;
import io.udfdispatch.conformance.wire.Call;
import io.udfdispatch.conformance.wire.StreamEvent;
import io.udfdispatch.conformance.wire.Wire;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.Queue;
import org.apache.spark.udf.worker.DataResponse;
import org.apache.spark.udf.worker.UdfControlResponse;
import org.apache.spark.udf.worker.UdfRequest;
import org.apache.spark.udf.worker.UdfResponse;

/**
 * A stream of frames, with its credit in both directions. The worker gets its credit back as its
 * batches are read. What is sent after the stream's end is still written, and the worker must
 * ignore it. Guarded by the wire.
 */
public final class StdioCall implements Call {
  /** Either side must give credit back when it owes this much. */
  private static final int MOST_SAVED_UP = 1 << 20;

  private static final long WINDOW = 4 << 20;
  private static final int SURCHARGE = 512;

  private final StdioWire wire;
  private final int id;

  /** Begins with a batch that waits for credit, unless it is empty. */
  private final Queue<Frame> unsent = new ArrayDeque<>();

  private final Queue<StreamEvent> unread = new ArrayDeque<>();
  private long unreadBytes;
  private long ownCredit = WINDOW;
  private long workerCredit = WINDOW;
  private long savedUp;
  private Optional<Kind> lastFrame = Optional.empty();
  private boolean withholding;

  /** Whether an error, a terminator or the end has come, read or not. */
  private boolean outputOver;

  private boolean endedByWorker;
  private boolean ended;

  StdioCall(StdioWire wire, int id) {
    this.wire = wire;
    this.id = id;
  }

  public int id() {
    return id;
  }

  @Override
  public void send(UdfRequest request) {
    synchronized (wire) {
      if (request.getControl().hasCancel()) {
        // A queued Finish is dropped too, since it would claim that the input is complete.
        unsent.clear();
      }
      queue(
          request.hasData()
              ? new Frame(Kind.DATA, id, request.getData().getData())
              : new Frame(Kind.MESSAGE, id, request.toByteString()));
    }
  }

  @Override
  public void halfClose() {
    synchronized (wire) {
      queue(Frame.of(Kind.END, id));
    }
  }

  private void queue(Frame frame) {
    unsent.add(frame);
    flush();
  }

  private void flush() {
    while (!unsent.isEmpty() && (unsent.element().kind() != Kind.DATA || ownCredit > 0)) {
      Frame frame = unsent.remove();
      if (frame.kind() == Kind.DATA) {
        ownCredit -= cost(frame.body().size());
      }
      wire.send(frame);
    }
  }

  @Override
  public Optional<StreamEvent> next(Duration limit) throws InterruptedException {
    synchronized (wire) {
      wire.await(limit, () -> !unread.isEmpty());
      if (unread.peek() instanceof StreamEvent.Message message) {
        consume(message.response());
      }
      return Optional.ofNullable(unread.poll());
    }
  }

  @Override
  public void drop() {
    synchronized (wire) {
      if (!ended) {
        reset();
      }
    }
  }

  /** Sends RESET, even if the worker has ended the stream. */
  public void reset() {
    synchronized (wire) {
      wire.send(Frame.of(Kind.RESET, id));
      end(new StreamEvent.Broken("the stream was reset"));
    }
  }

  /** The body is the frame's own, or the batch that a SHARED names. */
  void receive(Frame frame, ByteString body) throws FrameException {
    if (endedByWorker && frame.kind() == Kind.CREDIT) {
      // Another thread of the worker may still return credit, which the format allows.
      return;
    }
    endedByWorker |= frame.kind() == Kind.END;
    lastFrame = Optional.of(frame.kind());
    if (ended) {
      return;
    }
    switch (frame.kind()) {
      case END -> end(new StreamEvent.End());
      case CREDIT -> onCredit(frame.number(0));
      case MESSAGE -> onResponse(parse(frame));
      default -> onBatch(frame, body);
    }
  }

  private void onCredit(long bytes) throws FrameException {
    FrameException.unless(
        bytes <= workerOwes(),
        "no more credit than the batches cost",
        "CREDIT %s of %s bytes, while it owed %s".formatted(id, bytes, workerOwes()));
    ownCredit += bytes;
    flush();
  }

  private void onBatch(Frame frame, ByteString batch) throws FrameException {
    FrameException.unless(
        workerCredit > 0,
        "a batch only while the worker's credit is above 0",
        frame + " at a credit of " + workerCredit);
    workerCredit -= cost(batch.size());
    onResponse(UdfResponse.newBuilder().setData(DataResponse.newBuilder().setData(batch)).build());
  }

  private static UdfResponse parse(Frame frame) throws FrameException {
    UdfResponse response = frame.parse(UdfResponse.parser(), "a UdfResponse in each MESSAGE");
    FrameException.unless(
        !response.hasData(), "batches only in DATA or SHARED", frame + " with a DataResponse");
    return response;
  }

  private void onResponse(UdfResponse response) throws FrameException {
    unreadBytes += cost(response.getSerializedSize());
    FrameException.unless(
        unreadBytes <= 2L * Wire.MAX_MESSAGE_BYTES,
        "output of about the input's size",
        "MESSAGE " + id + " without end");
    UdfControlResponse control = response.getControl();
    outputOver |= control.hasError() || control.hasFinish() || control.hasCancel();
    unread.add(new StreamEvent.Message(response));
  }

  /** It is read after the messages that came before. */
  void end(StreamEvent last) {
    if (!ended) {
      ended = true;
      outputOver = true;
      unsent.clear();
      unread.add(last);
    }
  }

  private void consume(UdfResponse response) {
    unreadBytes -= cost(response.getSerializedSize());
    if (response.hasData()) {
      savedUp += cost(response.getData().getData().size());
      if (savedUp >= MOST_SAVED_UP && !withholding && !ended) {
        giveCredit();
      }
    }
  }

  /** Sends a CREDIT for all that is owed to the worker. */
  public void giveCredit() {
    synchronized (wire) {
      wire.send(Frame.of(Kind.CREDIT, id, savedUp));
      workerCredit += savedUp;
      savedUp = 0;
    }
  }

  /** From now on, the worker gets no credit back. */
  public void withholdCredit() {
    synchronized (wire) {
      withholding = true;
    }
  }

  /** Returns whether the worker has used up its credit, by the limit or the end of its output. */
  public boolean awaitNoCredit(Duration limit) throws InterruptedException {
    synchronized (wire) {
      wire.await(limit, () -> workerCredit <= 0 || outputOver);
      return workerCredit <= 0;
    }
  }

  /** Whether the worker has given back all the credit that it may not save up. */
  public boolean workerOwesLittle() {
    synchronized (wire) {
      return workerOwes() < MOST_SAVED_UP;
    }
  }

  /** The credit that the worker has not given back. */
  private long workerOwes() {
    return WINDOW - ownCredit;
  }

  /**
   * Runs the trigger, and waits for the worker to send a frame. One counts even after a reset or,
   * but for CREDIT, after its END.
   */
  public Optional<Kind> awaitFrameAfter(Runnable trigger, Duration limit)
      throws InterruptedException {
    synchronized (wire) {
      lastFrame = Optional.empty();
    }
    trigger.run();
    synchronized (wire) {
      wire.await(limit, () -> lastFrame.isPresent());
      return lastFrame;
    }
  }

  private static long cost(int length) {
    return (long) length + SURCHARGE;
  }
}

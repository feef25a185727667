package io.udfdispatch.process.pipes;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.frames.Credit;
import io.udfdispatch.frames.Frame;
import io.udfdispatch.frames.FrameException;
import io.udfdispatch.frames.FrameKind;
import io.udfdispatch.protocol.ExecuteCodec;
import io.udfdispatch.spi.BatchBuffer;
import io.udfdispatch.spi.EngineEvent;
import io.udfdispatch.spi.StreamListener;
import io.udfdispatch.spi.StreamOptions;
import io.udfdispatch.spi.WorkerEvent;
import io.udfdispatch.spi.WorkerStream;
import io.udfdispatch.support.SerialQueue;
import io.udfdispatch.support.SizeAdvice;
import io.udfdispatch.support.Words;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A worker stream in frames. The manager and the connection's reader both call it. One lock guards
 * it, and the listener is called in order after the lock is released.
 *
 * <p>The worker gets its credit for a batch back when the batch before it is released. So it can
 * fill one batch while the caller reads another, however large, but it cannot fill the shared
 * memory while the caller is slow.
 */
final class PipeStream implements WorkerStream {
  /** Control messages carry tracebacks and schemas, however small batches have to be. */
  private static final int SMALLEST_MESSAGE_LIMIT = 4 << 20;

  /** A worker that follows the protocol sends at most three control messages in a session. */
  private static final int MOST_MESSAGES = 8;

  /** What the worker has sent, in its order. */
  private record Arrival(@Nullable BatchBuffer batch, Runnable delivery) {}

  private final int id;
  private final PipeConnection connection;
  private final Outbox outbox;
  private final StreamOptions options;
  private final StreamListener listener;
  private final SerialQueue calls = new SerialQueue();
  private final Credit credit = new Credit();
  private final SendQueue sendQueue;
  private final Queue<Arrival> arrivals = new ArrayDeque<>();

  /** The batches that have not been released, oldest first. */
  private final Set<OutputBatch> unreleased = new LinkedHashSet<>();

  private int requests;
  private int messages;
  private boolean ended;
  private boolean closed;

  PipeStream(
      int id,
      PipeConnection connection,
      Outbox outbox,
      StreamOptions options,
      StreamListener listener) {
    this.id = id;
    this.connection = connection;
    this.outbox = outbox;
    this.options = options;
    this.listener = listener;
    sendQueue = new SendQueue(id, outbox, credit, connection::windowShares, listener, calls::add);
  }

  @Override
  public BatchBuffer allocate(int size) {
    return connection.allocate(size);
  }

  @Override
  public void send(EngineEvent event) {
    change(() -> sendQueue.add(event));
  }

  @Override
  public void request() {
    change(() -> requests++);
  }

  @Override
  public void close(Ending ending) {
    connection.forget(id);
    change(
        () -> {
          closed = true;
          sendQueue.discard();
          outbox.addUrgent(Frame.of(ending == Ending.CLEAN ? FrameKind.END : FrameKind.RESET, id));
        });
  }

  /**
   * Returns whether a frame of this length is within the limit, and fails the stream if it is not.
   */
  boolean admits(FrameKind kind, long length) {
    boolean batch = kind != FrameKind.MESSAGE;
    int limit = Math.max(options.maxMessageBytes(), batch ? 0 : SMALLEST_MESSAGE_LIMIT);
    if (length > limit) {
      String summary =
          "%s returned a %s of %s, over this host's limit of %s. %s"
              .formatted(
                  options.function(),
                  batch ? "batch" : "message",
                  Words.bytes(length),
                  Words.bytes(limit),
                  SizeAdvice.of("Return less at a time", "maxMessageBytes", length));
      endWith(() -> listener.onFailure(UdfException.of(Kind.LIMIT, summary)));
    }
    return length <= limit;
  }

  /** Takes over the batch, even if this throws. */
  void onBatch(BatchBuffer batch) throws FrameException {
    try {
      synchronized (this) {
        OutputBatch output = new OutputBatch(batch);
        try {
          credit.onReceived(output.size);
        } catch (FrameException e) {
          calls.add(batch::release);
          throw e;
        }
        unreleased.add(output);
        returnCreditForOldest();
        arrive(output, () -> listener.onEvent(new WorkerEvent.Data(output)));
        deliver();
      }
    } finally {
      calls.drain();
    }
  }

  void onMessage(ByteBuffer message) throws FrameException {
    Optional<WorkerEvent> event;
    try {
      event = ExecuteCodec.decode(BatchBuffer.of(message));
    } catch (UdfException e) {
      fail(e);
      return;
    }
    if (event.orElse(null) instanceof WorkerEvent.Data) {
      throw new FrameException("sent a batch in a MESSAGE frame, in place of a DATA frame");
    }
    if (event.isPresent()) {
      // Confined to the reader.
      if (++messages > MOST_MESSAGES) {
        throw new FrameException("sent more than " + MOST_MESSAGES + " responses on one stream");
      }
      change(() -> arrive(null, () -> listener.onEvent(event.get())));
    }
  }

  void onCredit(long bytes) throws FrameException {
    synchronized (this) {
      credit.onRefund(bytes);
      sendQueue.flush();
    }
    calls.drain();
  }

  void onEnd() {
    endWith(listener::onEnd);
  }

  /** The failure follows what has arrived already. It need not name the function. */
  void fail(UdfException failure) {
    String summary = options.function() + " failed. " + failure.summary();
    endWith(() -> listener.onFailure(failure.toBuilder().summary(summary).build()));
  }

  private void endWith(Runnable last) {
    change(
        () -> {
          arrive(null, last);
          ended = true;
        });
  }

  private void change(Runnable change) {
    synchronized (this) {
      change.run();
      deliver();
    }
    calls.drain();
  }

  private void arrive(@Nullable BatchBuffer batch, Runnable delivery) {
    if (!ended) {
      arrivals.add(new Arrival(batch, delivery));
    } else if (batch != null) {
      calls.add(batch::release);
    }
  }

  private void deliver() {
    for (Arrival next = arrivals.peek(); next != null; next = arrivals.peek()) {
      BatchBuffer batch = next.batch();
      if (closed) {
        calls.add(batch == null ? () -> {} : batch::release);
      } else if (batch == null || requests > 0) {
        requests -= batch == null ? 0 : 1;
        calls.add(next.delivery());
      } else {
        return;
      }
      arrivals.remove();
    }
  }

  private void returnCreditForOldest() {
    if (!unreleased.isEmpty()) {
      unreleased.iterator().next().returnCredit();
    }
  }

  private final class OutputBatch implements BatchBuffer {
    private final BatchBuffer batch;
    private final int size;
    private boolean creditReturned;

    OutputBatch(BatchBuffer batch) {
      this.batch = batch;
      size = batch.bytes().remaining();
    }

    @Override
    public ByteBuffer bytes() {
      return batch.bytes();
    }

    @Override
    public void release() {
      batch.release();
      synchronized (PipeStream.this) {
        unreleased.remove(this);
        returnCredit();
        returnCreditForOldest();
      }
    }

    @Override
    public void abandon() {
      batch.abandon();
    }

    private void returnCredit() {
      if (!creditReturned && !closed && !ended) {
        creditReturned = true;
        credit.onConsumed(id, size).ifPresent(outbox::addUrgent);
      }
    }
  }
}

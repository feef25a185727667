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
 * it, and the listener is called in order once that is free.
 *
 * <p>Output is paid for when the batch before it is released. So the worker can fill one batch
 * while the caller reads another, however large, but cannot fill the shared memory for a slow one.
 */
final class PipeStream implements WorkerStream {
  /** Control messages carry tracebacks and schemas, however small batches have to be. */
  private static final int SMALLEST_MESSAGE_LIMIT = 4 << 20;

  /** A session has three at most. */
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
  private final Sending sending;
  private final Queue<Arrival> arrivals = new ArrayDeque<>();

  /** The batches that have not been released, oldest first. */
  private final Set<Loan> loans = new LinkedHashSet<>();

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
    sending = new Sending(id, outbox, credit, listener, calls::add);
  }

  @Override
  public BatchBuffer allocate(int size) {
    return connection.allocate(size);
  }

  @Override
  public void send(EngineEvent event) {
    change(() -> sending.add(event));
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
          sending.discard();
          outbox.addUrgent(Frame.of(ending == Ending.CLEAN ? FrameKind.END : FrameKind.RESET, id));
        });
  }

  /** Fails the stream if a frame of this length is too large for it, and says whether it is not. */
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
        Loan loan = new Loan(batch);
        try {
          credit.onReceived(loan.size);
        } catch (FrameException e) {
          calls.add(batch::release);
          throw e;
        }
        loans.add(loan);
        payForOldest();
        arrive(loan, () -> listener.onEvent(new WorkerEvent.Data(loan)));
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
      sending.flush();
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

  private void payForOldest() {
    if (!loans.isEmpty()) {
      loans.iterator().next().payFor();
    }
  }

  private final class Loan implements BatchBuffer {
    private final BatchBuffer batch;
    private final int size;
    private boolean paid;

    Loan(BatchBuffer batch) {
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
        loans.remove(this);
        payFor();
        payForOldest();
      }
    }

    @Override
    public void abandon() {
      batch.abandon();
    }

    private void payFor() {
      if (!paid && !closed && !ended) {
        paid = true;
        credit.onConsumed(id, size).ifPresent(outbox::addUrgent);
      }
    }
  }
}

package io.udfdispatch.process.pipes;

import io.udfdispatch.frames.Credit;
import io.udfdispatch.frames.Frame;
import io.udfdispatch.frames.FrameKind;
import io.udfdispatch.protocol.ExecuteCodec;
import io.udfdispatch.spi.BatchBuffer;
import io.udfdispatch.spi.EngineEvent;
import io.udfdispatch.spi.StreamListener;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.IntSupplier;

/** A stream's input on its way to the outbox, as credit allows. Guarded by the stream's lock. */
final class SendQueue {
  private final int stream;
  private final Outbox outbox;
  private final Credit credit;
  private final IntSupplier windowShares;
  private final StreamListener listener;

  /** Takes calls that must wait until the lock is free. */
  private final Consumer<Runnable> later;

  private final Queue<EngineEvent> unsent = new ArrayDeque<>();

  SendQueue(
      int stream,
      Outbox outbox,
      Credit credit,
      IntSupplier windowShares,
      StreamListener listener,
      Consumer<Runnable> later) {
    this.stream = stream;
    this.outbox = outbox;
    this.credit = credit;
    this.windowShares = windowShares;
    this.listener = listener;
    this.later = later;
  }

  void add(EngineEvent event) {
    if (event instanceof EngineEvent.Init || event instanceof EngineEvent.Cancel) {
      // Nothing is queued before Init, and what is queued before Cancel is of no more use.
      discard();
      outbox.addUrgent(message(event));
    } else {
      unsent.add(event);
      flush();
    }
  }

  void flush() {
    while (!unsent.isEmpty()
        && (credit.maySendAsOneOf(windowShares.getAsInt())
            || !(unsent.peek() instanceof EngineEvent.Data))) {
      EngineEvent event = unsent.remove();
      if (event instanceof EngineEvent.Data data) {
        post(data.batch());
      } else if (event instanceof EngineEvent.PayloadChunk chunk) {
        post(message(event), report(chunk.bytes().remaining(), () -> {}));
      } else {
        post(message(event), Outbox.WriteCallback.NONE);
      }
    }
  }

  void discard() {
    outbox.withdraw(stream).forEach(callback -> later.accept(() -> callback.onDone(false)));
    for (EngineEvent event = unsent.poll(); event != null; event = unsent.poll()) {
      if (event instanceof EngineEvent.Data data) {
        later.accept(data.batch()::release);
      }
    }
  }

  private void post(BatchBuffer batch) {
    int size = batch.bytes().remaining();
    credit.onSent(size);
    if (!(batch instanceof SharedBatches.InputSlot slot)) {
      post(new Frame(FrameKind.DATA, stream, batch.bytes()), report(size, batch::release));
      return;
    }
    post(
        slot.lendToWorker(stream),
        written -> {
          if (!written) {
            slot.recall();
          }
        });
    // The bytes are where the worker wants them, so the caller need not wait for the writer.
    later.accept(() -> listener.onSent(size));
  }

  private void post(Frame frame, Outbox.WriteCallback callback) {
    if (!outbox.add(frame, callback)) {
      later.accept(() -> callback.onDone(false));
    }
  }

  private Outbox.WriteCallback report(int size, Runnable release) {
    return written -> {
      release.run();
      if (written) {
        listener.onSent(size);
      }
    };
  }

  private Frame message(EngineEvent event) {
    return new Frame(FrameKind.MESSAGE, stream, ExecuteCodec.encode(event).get(0));
  }
}

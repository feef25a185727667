package io.udfdispatch.process.pipes;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.udfdispatch.frames.Frame;
import io.udfdispatch.frames.FrameException;
import io.udfdispatch.frames.FrameKind;
import io.udfdispatch.frames.Half;
import io.udfdispatch.frames.Hello;
import io.udfdispatch.frames.Rooms;
import io.udfdispatch.spi.BatchBuffer;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The batches in one worker's shared memory. Thread-safe.
 *
 * <p>The memory goes back to the system with its last user. Users are counted: whoever made this,
 * until {@link #close}, and each buffer that is neither released nor abandoned.
 */
final class SharedBatches {
  private final Mapping mapping;
  private final Outbox outbox;
  private final String key = UUID.randomUUID().toString().replace("-", "");
  private final Rooms rooms;
  private final Set<Long> lentToWorker = new HashSet<>();
  private final Set<Received> abandoned = new HashSet<>();
  private int users = 1;
  private boolean closed;

  SharedBatches(Mapping mapping, Outbox outbox) {
    this.mapping = mapping;
    this.outbox = outbox;
    rooms = new Rooms(mapping.size(), true);
    mapping.bytes().put(0, key.getBytes(US_ASCII), 0, Half.KEY_BYTES);
  }

  Map<String, String> offer() {
    return Map.of(
        Hello.MEMORY_PATH, mapping.path(),
        Hello.MEMORY_SIZE, Integer.toString(mapping.size()),
        Hello.MEMORY_GROWTH, Integer.toString(mapping.growthBytes()),
        Hello.MEMORY_KEY, key);
  }

  /** Call it before any batch, if the worker has accepted that too. */
  synchronized void allowGrowth() {
    mapping.growth().ifPresent(rooms::add);
  }

  /**
   * A slot for an input batch. Empty if the batch must go through the pipe. When the memory grows,
   * other callers wait while its new pages are written, which happens once for each page.
   */
  synchronized Optional<BatchBuffer> allocate(int size) {
    OptionalInt offset = closed ? OptionalInt.empty() : rooms.allocate(size);
    if (offset.isEmpty()) {
      return Optional.empty();
    }
    users++;
    return Optional.of(new InputSlot(offset.getAsInt(), size));
  }

  /** The worker has sent FREE. */
  void onFree(long offset) throws FrameException {
    if (!takeBack(offset)) {
      throw new FrameException("freed the offset " + offset + ", where it had no batch");
    }
  }

  private synchronized boolean takeBack(long offset) {
    return lentToWorker.remove(offset) && rooms.freeSent(offset);
  }

  /** The batch that a SHARED names. Releasing it tells the worker. */
  synchronized BatchBuffer receive(Frame shared) throws FrameException {
    rooms.claim(shared.number(0), shared.number(1));
    users++;
    return new Received((int) shared.number(0), (int) shared.number(1));
  }

  /** Whether the host holds more output than three quarters of the worker's half would. */
  synchronized boolean isOutputMostlyLent() {
    return rooms.bytesReceived() > mapping.size() / 8 * 3;
  }

  /** Call once, when the worker is gone or has declined. Nothing may be received afterwards. */
  void close() {
    synchronized (this) {
      closed = true;
    }
    leave();
  }

  private void leave() {
    int keptFrom;
    int keptTo;
    synchronized (this) {
      if (--users > 0) {
        return;
      }
      keptFrom = abandoned.stream().mapToInt(batch -> batch.offset).min().orElse(0);
      keptTo = abandoned.stream().mapToInt(batch -> batch.offset + batch.size).max().orElse(0);
      abandoned.clear();
    }
    mapping.close(keptFrom, keptTo);
  }

  /**
   * One output batch. Once it is abandoned, it keeps only its own bytes allocated, and not the
   * whole memory.
   */
  private final class Received implements BatchBuffer {
    private final int offset;
    private final int size;
    private final ByteBuffer bytes;

    // Guarded by SharedBatches.this.
    private boolean isUser = true;

    Received(int offset, int size) {
      this.offset = offset;
      this.size = size;
      bytes = mapping.bytes().slice(offset, size);
    }

    @Override
    public ByteBuffer bytes() {
      return bytes;
    }

    @Override
    public void release() {
      boolean wasUser;
      synchronized (SharedBatches.this) {
        wasUser = isUser;
        isUser = false;
        if (!wasUser && !abandoned.remove(this)) {
          return;
        }
        rooms.freeReceived(offset);
      }
      outbox.addLazily(Frame.of(FrameKind.FREE, 0, offset));
      if (wasUser) {
        leave();
      }
    }

    @Override
    public void abandon() {
      synchronized (SharedBatches.this) {
        if (!isUser) {
          return;
        }
        isUser = false;
        abandoned.add(this);
      }
      leave();
    }
  }

  /** Where one input batch is written. */
  final class InputSlot implements BatchBuffer {
    private final int offset;
    private final ByteBuffer bytes;
    private final AtomicBoolean held = new AtomicBoolean(true);

    private InputSlot(int offset, int size) {
      this.offset = offset;
      bytes = mapping.bytes().slice(offset, size);
    }

    @Override
    public ByteBuffer bytes() {
      return bytes;
    }

    /** Call in place of {@link #release}. The slot is the worker's until the worker frees it. */
    Frame lendToWorker(int stream) {
      if (held.getAndSet(false)) {
        synchronized (SharedBatches.this) {
          lentToWorker.add((long) offset);
        }
        leave();
      }
      return Frame.of(FrameKind.SHARED, stream, offset, bytes.remaining());
    }

    /** For when the frame that lent it was never written. */
    void recall() {
      takeBack(offset);
    }

    @Override
    public void release() {
      if (held.getAndSet(false)) {
        synchronized (SharedBatches.this) {
          rooms.freeSent(offset);
        }
        leave();
      }
    }
  }
}

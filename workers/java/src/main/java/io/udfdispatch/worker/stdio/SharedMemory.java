package io.udfdispatch.worker.stdio;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.udfdispatch.api.InputBatch;
import io.udfdispatch.frames.Frame;
import io.udfdispatch.frames.FrameException;
import io.udfdispatch.frames.FrameKind;
import io.udfdispatch.frames.Growth;
import io.udfdispatch.frames.Half;
import io.udfdispatch.frames.Hello;
import io.udfdispatch.frames.Rooms;
import io.udfdispatch.worker.run.ReceivedData;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/** The worker's view of the memory that the host has offered. Thread-safe. */
final class SharedMemory {
  private final ByteBuffer bytes;
  private final Output out;
  private final int size;
  private final Rooms rooms;
  private long keptBytes;

  private SharedMemory(ByteBuffer bytes, int size, Output out) {
    this.bytes = bytes;
    this.size = size;
    this.out = out;
    rooms = new Rooms(size, false);
  }

  /** Empty if none is offered, or the path does not lead to it from here. */
  static Optional<SharedMemory> accept(Hello hello, Output out) {
    Map<String, String> offer = hello.values();
    String path = offer.get(Hello.MEMORY_PATH);
    if (path == null || !new File(path).isFile()) {
      return Optional.empty();
    }
    try (FileChannel file = FileChannel.open(Path.of(path), READ, WRITE)) {
      ByteBuffer key = ByteBuffer.allocate(Half.KEY_BYTES);
      file.read(key, 0);
      boolean genuine =
          Long.toString(file.size()).equals(offer.get(Hello.MEMORY_SIZE))
              && US_ASCII.decode(key.flip()).toString().equals(offer.get(Hello.MEMORY_KEY));
      if (!genuine) {
        return Optional.empty();
      }
      int size = Math.toIntExact(file.size());
      int growth = Integer.parseUnsignedInt(offer.getOrDefault(Hello.MEMORY_GROWTH, "0"));
      SharedMemory memory =
          new SharedMemory(file.map(MapMode.READ_WRITE, 0, size + 2L * growth), size, out);
      if (growth > 0) {
        // Open for as long as this process lives. Unlike a channel, it survives an interrupt.
        memory.rooms.add(new Growth(new RandomAccessFile(path, "rw"), path, size, growth, false));
      }
      return Optional.of(memory);
    } catch (IOException | IllegalArgumentException | ArithmeticException e) {
      return Optional.empty();
    }
  }

  /** What this worker says in its HELLO. */
  Map<String, String> answer() {
    Map<String, String> answer = new HashMap<>(Hello.MEMORY_ACCEPTED);
    if (bytes.capacity() > size) {
      answer.put(Hello.MEMORY_GROWTH, "yes");
    }
    return answer;
  }

  /** Writes a batch and returns its SHARED, unless it is to go through the pipe. */
  Optional<Frame> put(int stream, InputBatch batch) {
    OptionalInt offset;
    synchronized (this) {
      offset = rooms.allocate(batch.size());
    }
    if (offset.isEmpty()) {
      return Optional.empty();
    }
    batch.writeTo(bytes.slice(offset.getAsInt(), batch.size()));
    return Optional.of(Frame.of(FrameKind.SHARED, stream, offset.getAsInt(), batch.size()));
  }

  synchronized void onFree(long offset) throws FrameException {
    if (!rooms.freeSent(offset)) {
      throw new FrameException("freed the offset " + offset + ", where it had no batch");
    }
  }

  /** The batch that a SHARED names. */
  synchronized ReceivedData get(Frame shared) throws FrameException {
    rooms.claim(shared.number(0), shared.number(1));
    Region region = new Region((int) shared.number(0), (int) shared.number(1));
    return new ReceivedData(bytes.slice(region.offset, region.size), region::release, region::keep);
  }

  private final class Region {
    final int offset;
    final int size;
    private int users = 1;

    Region(int offset, int size) {
      this.offset = offset;
      this.size = size;
    }

    /** Functions may hold half of the input's memory. Beyond that they get copies. */
    Optional<Runnable> keep() {
      synchronized (SharedMemory.this) {
        if (keptBytes >= SharedMemory.this.size / 4) {
          return Optional.empty();
        }
        keptBytes += size;
        users++;
      }
      return Optional.of(
          () -> {
            synchronized (SharedMemory.this) {
              keptBytes -= size;
            }
            release();
          });
    }

    void release() {
      synchronized (SharedMemory.this) {
        if (--users > 0) {
          return;
        }
        rooms.freeReceived(offset);
      }
      out.sendLazily(Frame.of(FrameKind.FREE, 0, offset));
    }
  }
}

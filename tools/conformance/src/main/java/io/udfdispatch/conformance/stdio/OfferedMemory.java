package io.udfdispatch.conformance.stdio;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The file that a worker is offered, and who has which room in it. It is read and written, not
 * mapped, so a worker that shrinks it cannot crash the check. Guarded by the wire.
 */
final class OfferedMemory implements Closeable {
  /** Each side's half of the file holds a quarter of the data that sendBulk sends. */
  private static final long SIZE = 4 << 20;

  private static final long MIDDLE = SIZE / 2;
  private static final int ALIGNMENT = 64;

  /** The first room holds the key. */
  private static final long KEY_END = ALIGNMENT;

  private final Path path;
  private @Nullable RandomAccessFile file;

  /** From the start of each room to its end. */
  private final NavigableMap<Long, Long> lent = new TreeMap<>();

  private final NavigableMap<Long, Long> borrowed = new TreeMap<>();
  private long lastEnd = KEY_END;

  /** The path is in a folder that somebody else deletes. */
  OfferedMemory(Path path) {
    this.path = path;
  }

  /** Makes the file, and returns the lines of a HELLO that offer it, truthfully or not. */
  String offer(HelloVariant variant) throws IOException {
    String key = UUID.randomUUID().toString().replace("-", "");
    if (variant != HelloVariant.MISSING_FILE) {
      file = new RandomAccessFile(path.toFile(), "rw");
      write(0, new byte[(int) SIZE]);
      write(0, key.getBytes(US_ASCII));
    }
    return String.join(
        "\n",
        "memory.path=" + path,
        "memory.size=" + (variant == HelloVariant.WRONG_SIZE ? 2 * SIZE : SIZE),
        "memory.key=" + (variant == HelloVariant.WRONG_KEY ? key.substring(0, 31) + "x" : key),
        "");
  }

  boolean isIntact() {
    return file == null ? Files.notExists(path) : path.toFile().length() == SIZE;
  }

  int lentBatches() {
    return lent.size();
  }

  /**
   * Writes a batch in a gap that holds it, and returns its SHARED. The search goes on from the last
   * batch, so a freed room stays wiped for as long as possible.
   */
  Optional<Frame> lend(int stream, ByteString batch) throws IOException {
    long offset = gapFrom(lastEnd, batch.size());
    if (offset + batch.size() > MIDDLE) {
      offset = gapFrom(KEY_END, batch.size());
    }
    if (offset + batch.size() > MIDDLE) {
      return Optional.empty();
    }
    write(offset, batch.toByteArray());
    lastEnd = offset + batch.size();
    lent.put(offset, lastEnd);
    return Optional.of(Frame.of(Kind.SHARED, stream, offset, batch.size()));
  }

  private long gapFrom(long start, int size) {
    long offset = aligned(start);
    for (Map.Entry<Long, Long> room : lent.entrySet()) {
      if (offset < room.getValue() && offset + size > room.getKey()) {
        offset = aligned(room.getValue());
      }
    }
    return offset;
  }

  private static long aligned(long offset) {
    return (offset + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
  }

  /** Wipes the room, so that a worker that still reads there returns wrong rows. */
  void onFree(Frame free) throws IOException {
    long offset = free.number(0);
    Long end = lent.remove(offset);
    if (end == null) {
      throw new FrameException("FREE only for an offset that is lent", "FREE of " + offset);
    }
    write(offset, new byte[(int) (end - offset)]);
  }

  /** A copy of the batch that a SHARED names. Its room is in use until {@link #giveBack}. */
  ByteString borrow(Frame shared) throws IOException {
    long offset = shared.number(0);
    long end = offset + shared.number(1);
    String found =
        "%s with the offset %s and the length %s".formatted(shared, offset, end - offset);
    FrameException.unless(end > offset, "room that is not empty", found);
    FrameException.unless(offset % ALIGNMENT == 0, "an offset that is a multiple of 64", found);
    FrameException.unless(
        offset >= MIDDLE && end <= SIZE,
        "room in the worker's half, from " + MIDDLE + " to " + SIZE,
        found);
    Map.Entry<Long, Long> before = borrowed.lowerEntry(end);
    FrameException.unless(
        before == null || before.getValue() <= offset, "room that the host has freed", found);
    FrameException.unless(isIntact(), "the memory's file to keep its size", found);
    borrowed.put(offset, end);
    byte[] bytes = new byte[(int) (end - offset)];
    at(offset).readFully(bytes);
    return ByteString.copyFrom(bytes);
  }

  /** A FREE for each room that is borrowed. */
  List<Frame> giveBack() {
    List<Frame> frames = new ArrayList<>();
    borrowed.keySet().forEach(offset -> frames.add(Frame.of(Kind.FREE, 0, offset)));
    borrowed.clear();
    return frames;
  }

  private void write(long offset, byte[] bytes) throws IOException {
    at(offset).write(bytes);
  }

  private RandomAccessFile at(long offset) throws IOException {
    RandomAccessFile open = requireNonNull(file);
    open.seek(offset);
    return open;
  }

  @Override
  public void close() throws IOException {
    if (file != null) {
      file.close();
    }
  }
}

package io.udfdispatch.conformance.rules;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.awaitility.Awaitility.await;

import com.google.protobuf.ByteString;
import io.udfdispatch.conformance.stdio.Frame;
import io.udfdispatch.conformance.stdio.Kind;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The test worker's mapping. Its half is cut into equal slots, and each FREE waits for a frame. */
final class TestMemory {
  private static final int SLOT = 512 << 10;

  private final StdioTestWorker worker;
  private final ByteBuffer bytes;
  private final Set<Long> lent = new HashSet<>();
  private final List<Frame> frees = new ArrayList<>();
  private int taken;

  private TestMemory(StdioTestWorker worker, ByteBuffer bytes) {
    this.worker = worker;
    this.bytes = bytes;
  }

  static Optional<TestMemory> accept(StdioTestWorker worker, Map<String, String> hello)
      throws IOException {
    if (!hello.containsKey("memory.path")) {
      return Optional.empty();
    }
    Path path = Path.of(hello.get("memory.path"));
    if (Files.notExists(path)) {
      if (worker.has(FrameDefect.CREATES_THE_FILE)) {
        Files.createFile(path);
      }
      return Optional.empty();
    }
    try (FileChannel file = FileChannel.open(path, READ, WRITE)) {
      long size = Long.parseLong(hello.get("memory.size"));
      boolean sized = file.size() == size || worker.has(FrameDefect.TAKES_ANY_SIZE);
      // A mapping beyond the end makes the file grow.
      long mapped = worker.has(FrameDefect.MAPS_BEFORE_IT_LOOKS) ? size : file.size();
      ByteBuffer bytes = file.map(FileChannel.MapMode.READ_WRITE, 0, mapped);
      boolean keyed =
          ByteString.copyFrom(bytes.slice(0, 32)).toStringUtf8().equals(hello.get("memory.key"))
              || worker.has(FrameDefect.TAKES_ANY_KEY);
      return sized && keyed ? Optional.of(new TestMemory(worker, bytes)) : Optional.empty();
    }
  }

  ByteString take(Frame shared) {
    ByteBuffer room = bytes.slice((int) shared.number(0), (int) shared.number(1));
    Frame free = Frame.of(Kind.FREE, 0, shared.number(0));
    if (worker.has(FrameDefect.READS_AFTER_FREE) && ++taken == 1) {
      worker.send(free);
      await().atMost(Duration.ofSeconds(60)).pollInSameThread().until(() -> room.getInt(0) == 0);
    } else if (worker.has(FrameDefect.FREES_TWICE)) {
      frees.addAll(List.of(free, free));
    } else if (!worker.has(FrameDefect.NEVER_FREES)) {
      frees.add(free);
    }
    return ByteString.copyFrom(room);
  }

  List<Frame> takeFrees() {
    List<Frame> due = List.copyOf(frees);
    frees.clear();
    return due;
  }

  Optional<Frame> put(int stream, ByteString batch) {
    int middle = bytes.capacity() / 2;
    for (int slot = middle; slot < bytes.capacity() && batch.size() <= SLOT; slot += SLOT) {
      if (lent.add((long) slot) || worker.has(FrameDefect.REUSES_LENT_ROOM)) {
        batch.copyTo(bytes.slice(slot, SLOT));
        int offset = slot - (worker.has(FrameDefect.COUNTS_FROM_THE_MIDDLE) ? middle : 0);
        return Optional.of(
            Frame.of(
                Kind.SHARED,
                stream,
                offset + (worker.has(FrameDefect.MISALIGNS) ? 8 : 0),
                worker.has(FrameDefect.NAMES_EMPTY_ROOM) ? 0 : batch.size()));
      }
    }
    return Optional.empty();
  }

  void onFree(Frame free) {
    if (!lent.remove(free.number(0))) {
      worker.crash();
    }
  }
}

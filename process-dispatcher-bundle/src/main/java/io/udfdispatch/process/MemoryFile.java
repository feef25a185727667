package io.udfdispatch.process;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.udfdispatch.frames.Growth;
import io.udfdispatch.process.pipes.Mapping;
import io.udfdispatch.support.Deadline;
import io.udfdispatch.support.Words;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.ProcessBuilder.Redirect;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel.MapMode;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Shared memory, as a file that has no name. It is deleted while it is still empty, so the system
 * takes its pages back however the host and the worker end. The worker reaches it through the
 * host's descriptor in /proc, which only the same user may follow.
 */
final class MemoryFile implements Mapping {
  private static final Logger LOG = LoggerFactory.getLogger(MemoryFile.class);

  private static final Path DESCRIPTORS = Path.of("/proc/self/fd");

  /** Sizes are multiples of this, and so is the least that is worth having. */
  private static final int STEP = 256 << 10;

  /** Each end may grow to this many times the size, which is three batches of 64 MiB by default. */
  private static final int GROWTH = 8;

  private static final Duration FALLOCATE_LIMIT = Duration.ofSeconds(2);

  // Unlike a channel, it is not closed by an interrupt of the thread that releases the last batch.
  private final RandomAccessFile file;
  private final ByteBuffer bytes;
  private final int size;
  private final String path;

  private MemoryFile(RandomAccessFile file, ByteBuffer bytes, int size, String path) {
    this.size = size;
    this.file = file;
    this.bytes = bytes;
    this.path = path;
  }

  /** Whether this system can share so many bytes, if they are free. */
  static boolean isPossible(Path folder, long wanted) {
    return wanted >= STEP && Files.isDirectory(DESCRIPTORS) && Files.isWritable(folder);
  }

  /**
   * Allocates as much of the wanted size as the folder can spare. If that is nothing, it logs a
   * warning and returns empty. Synchronized, or workers that start together would each count on the
   * same free space.
   */
  static synchronized Optional<Mapping> create(Path folder, int wanted) {
    if (!isPossible(folder, wanted)) {
      return Optional.empty();
    }
    long free = folder.toFile().getUsableSpace();
    int size = (int) (Math.min(wanted, free / Growth.LARGEST_SHARE) / STEP * STEP);
    String obstacle = "it has only " + Words.bytes(free) + " free";
    if (size > 0) {
      try {
        return Optional.of(allocate(folder, size));
      } catch (IOException e) {
        obstacle = e.toString();
      }
    }
    LOG.warn("A worker gets pipes alone, since {} has no memory for it: {}.", folder, obstacle);
    return Optional.empty();
  }

  private static MemoryFile allocate(Path folder, int size) throws IOException {
    Path name = Files.createTempFile(folder.toRealPath(), "udf-memory-", "");
    RandomAccessFile file;
    try {
      file = new RandomAccessFile(name.toFile(), "rw");
    } finally {
      Files.delete(name);
    }
    try {
      String path = pathOfDeleted(name);
      Growth.allocatePages(file, 0, size);
      return new MemoryFile(file, map(file, size), size, path);
    } catch (IOException | RuntimeException | Error e) {
      file.close();
      throw e;
    }
  }

  private static ByteBuffer map(RandomAccessFile file, int size) throws IOException {
    long mappable = ((long) Integer.MAX_VALUE - size) / 2;
    long growth = Math.min((long) GROWTH * size, mappable / STEP * STEP);
    try {
      return file.getChannel().map(MapMode.READ_WRITE, 0, size + 2 * growth);
    } catch (IOException noAddresses) {
      return file.getChannel().map(MapMode.READ_WRITE, 0, size);
    } finally {
      // Mapping has made the file longer, and a worker expects the size that it is told.
      file.setLength(size);
    }
  }

  /** Java does not tell a descriptor's number, but /proc tells what each one was opened as. */
  private static String pathOfDeleted(Path name) throws IOException {
    try (DirectoryStream<Path> descriptors = Files.newDirectoryStream(DESCRIPTORS.toRealPath())) {
      for (Path descriptor : descriptors) {
        if (target(descriptor).equals(name + " (deleted)")) {
          return descriptor.toString();
        }
      }
    }
    throw new IOException(DESCRIPTORS + " does not list the file");
  }

  private static String target(Path descriptor) {
    try {
      return Files.readSymbolicLink(descriptor).toString();
    } catch (IOException closedMeanwhile) {
      return "";
    }
  }

  @Override
  public ByteBuffer bytes() {
    return bytes;
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public int growthBytes() {
    return (bytes.capacity() - size) / 2;
  }

  @Override
  public Optional<Growth> growth() {
    int each = growthBytes();
    return each == 0 ? Optional.empty() : Optional.of(new Growth(file, path, size, each, true));
  }

  @Override
  public String path() {
    return path;
  }

  /**
   * Frees the pages now, and leaves the address range to the garbage collector. Unmapping it would
   * let a caller that kept a batch too long crash the JVM; this way, it gets an InternalError.
   */
  @Override
  public void close(int keptFrom, int keptTo) {
    try (file) {
      file.setLength(keptTo);
      if (keptFrom > 0) {
        freeUpTo(keptFrom);
      }
    } catch (IOException e) {
      LOG.warn("A worker's shared memory stays allocated until it is collected.", e);
    }
  }

  /** Java can cut only the end off a file, so util-linux frees the start. */
  private void freeUpTo(int end) throws IOException {
    Process fallocate =
        new ProcessBuilder("fallocate", "--punch-hole", "--length", Integer.toString(end), path)
            .redirectInput(Path.of("/dev/null").toFile())
            .redirectOutput(Redirect.DISCARD)
            .redirectError(Redirect.DISCARD)
            .start();
    if (!Deadline.after(FALLOCATE_LIMIT).await(nanos -> fallocate.waitFor(nanos, NANOSECONDS))) {
      fallocate.destroyForcibly();
      throw new IOException("fallocate did not end in " + Words.duration(FALLOCATE_LIMIT));
    }
    if (fallocate.exitValue() != 0) {
      throw new IOException("fallocate exited with " + fallocate.exitValue());
    }
  }
}

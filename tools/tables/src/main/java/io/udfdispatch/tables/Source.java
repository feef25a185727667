package io.udfdispatch.tables;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.udfdispatch.support.FileErrors;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** Where a table's bytes come from: a file, or a pipe, which can be read only once. */
record Source(Path path, boolean isPipe) {
  private static final Path STANDARD_INPUT = Path.of("-");
  private static final int FILE_TYPE_MASK = 0xF000;
  private static final int PIPE = 0x1000;
  private static final int SOCKET = 0xC000;

  static Source of(Path path) {
    if (path.equals(STANDARD_INPUT) || path.equals(Path.of("/dev/stdin"))) {
      return new Source(STANDARD_INPUT, true);
    }
    if (isPipe(path)) {
      return new Source(path, true);
    }
    Optional<String> reason = FileErrors.whyUnreadable(path);
    if (reason.isPresent()) {
      throw TableException.reading(path, reason.get());
    }
    return new Source(path, false);
  }

  /** Some shells and runtimes join processes by a socket, which counts as well. */
  static boolean isPipe(Path path) {
    try {
      int type = (Integer) Files.getAttribute(path, "unix:mode") & FILE_TYPE_MASK;
      return type == PIPE || type == SOCKET;
    } catch (IOException | UnsupportedOperationException unknown) {
      return false;
    }
  }

  /** For messages. */
  String name() {
    return path.equals(STANDARD_INPUT) ? "stdin" : path.toString();
  }

  Format format(@Nullable String given) {
    if (given != null) {
      return Format.named(given);
    }
    return isPipe ? Format.byExtension(path).orElse(Format.CSV) : Format.of(path);
  }

  /** The bytes, to be read any number of times. A pipe is copied first; an interrupt ends that. */
  FileChannel open() {
    try {
      if (!isPipe) {
        return FileChannel.open(path);
      }
      if (path.equals(STANDARD_INPUT)) {
        return copyToTempFile(new FileInputStream(FileDescriptor.in).getChannel());
      }
      try (FileChannel pipe = FileChannel.open(path)) {
        return copyToTempFile(pipe);
      }
    } catch (IOException failure) {
      throw TableException.reading(name(), FileErrors.describe(failure));
    }
  }

  /** On Unix the file loses its name as it is opened, so not even SIGKILL leaves it behind. */
  private static FileChannel copyToTempFile(FileChannel pipe) throws IOException {
    FileChannel copy = null;
    try {
      copy =
          FileChannel.open(Files.createTempFile("udf-input-", null), READ, WRITE, DELETE_ON_CLOSE);
      IOUtils.copy(Channels.newInputStream(pipe), Channels.newOutputStream(copy), 1 << 16);
      return copy;
    } catch (IOException failure) {
      IOUtils.closeQuietly(copy);
      throw new IOException(
          "copying it to %s failed: %s TMPDIR names another folder"
              .formatted(System.getProperty("java.io.tmpdir"), FileErrors.describe(failure)),
          failure);
    }
  }
}

package io.udfdispatch.support;

import java.io.Closeable;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Finds out whether the host is short of something, by trying to get it.
 *
 * <p>Ask before work that cannot be repeated. A class whose initializer meets a shortage stays
 * broken for as long as it is loaded, and the JDK and Netty have many that open files. Each answer
 * is a sentence with the cause and the repair.
 */
public final class Shortages {
  /** More than a worker's start has open at any moment. */
  private static final int DESCRIPTORS = 32;

  private static final String ANY_FILE = "/dev/null";

  private Shortages() {}

  /** Empty if the host can open a few dozen more files. */
  public static Optional<String> ofDescriptors() {
    try {
      openAtOnce(DESCRIPTORS);
      return Optional.empty();
    } catch (IOException e) {
      String shortage =
          "The host has too few file descriptors left (%s). Try again when some are free, or raise ulimit -n.";
      return new File(ANY_FILE).canRead()
          ? Optional.of(shortage.formatted(e.getMessage()))
          : Optional.empty();
    }
  }

  @SuppressWarnings("try") // The file is only held open.
  private static void openAtOnce(int count) throws IOException {
    if (count > 0) {
      try (Closeable file = new FileInputStream(ANY_FILE)) {
        openAtOnce(count - 1);
      }
    }
  }

  /**
   * Empty if the folder has room, or if it is missing or read-only, which waiting cannot repair.
   */
  public static Optional<String> ofSpace(Path folder, int bytes) {
    if (!Files.isDirectory(folder) || !Files.isWritable(folder)) {
      return Optional.empty();
    }
    try (OwnedFolder probe = OwnedFolder.create(OwnedFolder.nameIn(folder))) {
      Files.write(probe.path().resolve("probe"), new byte[bytes]);
      return Optional.empty();
    } catch (IOException e) {
      return Optional.of(
          "The folder %s has no room (%s). Try again when it has."
              .formatted(folder, e.getMessage()));
    }
  }
}

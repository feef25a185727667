package io.udfdispatch.support;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/** Folders that we made and must remove. */
public final class Folders {
  private Folders() {}

  public static Path temp() {
    return Path.of(System.getProperty("java.io.tmpdir"));
  }

  /** On Unix the file loses its name as it is opened, so not even SIGKILL leaves it behind. */
  public static FileChannel unnamedFileIn(Path folder) throws IOException {
    return FileChannel.open(
        Files.createTempFile(folder, "udf-", null), READ, WRITE, DELETE_ON_CLOSE);
  }

  /** Unpacks an archive that one of our own jars carries. */
  public static void unzip(InputStream archive, Path target) throws IOException {
    try (ZipInputStream files = new ZipInputStream(archive)) {
      for (ZipEntry entry; (entry = files.getNextEntry()) != null; ) {
        if (!entry.isDirectory()) {
          Path file = target.resolve(entry.getName());
          Files.createDirectories(file.getParent());
          Files.copy(files, file);
        }
      }
    }
  }

  /** Deletes a folder with all that it holds, following no link. A missing one is no error. */
  public static void delete(Path folder) throws IOException {
    if (Files.notExists(folder, LinkOption.NOFOLLOW_LINKS)) {
      return;
    }
    List<Path> deepestFirst;
    try (Stream<Path> paths = Files.walk(folder)) {
      deepestFirst = paths.sorted(Comparator.reverseOrder()).toList();
    } catch (UncheckedIOException e) {
      throw new IOException(e.getMessage(), e);
    }
    for (Path path : deepestFirst) {
      Files.deleteIfExists(path);
    }
  }
}

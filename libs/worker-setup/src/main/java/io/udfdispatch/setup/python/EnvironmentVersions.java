package io.udfdispatch.setup.python;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.udfdispatch.support.Folders;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The Python environments of one list of requirements, which differ in the local code that was
 * installed. The folder of each is LIST.VERSION, where the version is eight hexadecimal digits.
 *
 * <p>A run holds a shared lock on its version's byte of the file LIST.use until its process ends. A
 * version is deleted only under an exclusive lock on that byte.
 */
final class EnvironmentVersions {
  /** Never closed, since closing any channel to a file drops all of a process's locks on it. */
  private static final Map<Path, FileChannel> LOCK_FILES = new HashMap<>();

  private EnvironmentVersions() {}

  /** Gives a version's folder, keeps it for this run, and deletes the others that no run uses. */
  static synchronized Path use(Path parent, String list, String version) {
    try {
      FileChannel locks = open(Files.createDirectories(parent).resolve(list + ".use"));
      // This waits only while another run deletes this very version.
      locks.lock(HexFormat.fromHexDigitsToLong(version), 1, true);
      for (String other : versionsOf(parent, list)) {
        deleteIfUnused(
            parent.resolve(list + "." + other), locks, HexFormat.fromHexDigitsToLong(other));
      }
    } catch (IOException | OverlappingFileLockException e) {
      // Old versions stay for now. If the cache cannot be written, the build says so.
    }
    return parent.resolve(list + "." + version);
  }

  private static FileChannel open(Path file) throws IOException {
    FileChannel channel = LOCK_FILES.get(file);
    if (channel == null) {
      channel = FileChannel.open(file, CREATE, READ, WRITE);
      LOCK_FILES.put(file, channel);
    }
    return channel;
  }

  private static List<String> versionsOf(Path parent, String list) throws IOException {
    try (Stream<Path> entries = Files.list(parent)) {
      return entries
          .map(entry -> entry.getFileName().toString())
          .filter(Pattern.compile(Pattern.quote(list) + "\\.[0-9a-f]{8}").asMatchPredicate())
          .map(name -> name.substring(list.length() + 1))
          .toList();
    }
  }

  private static void deleteIfUnused(Path version, FileChannel locks, long position)
      throws IOException {
    Path buildLock = Path.of(version + ".lock");
    try (FileLock unused = locks.tryLock(position, 1, false)) {
      // As in environment.sh, only a folder with a lock file is ours to delete.
      if (unused != null && Files.exists(buildLock)) {
        // The marker first, so that a half-deleted environment never counts as complete.
        Files.deleteIfExists(version.resolve("udf-dispatch.complete"));
        Folders.delete(version);
        Files.deleteIfExists(Path.of(version + ".log"));
        Files.delete(buildLock);
      }
    } catch (OverlappingFileLockException e) {
      // This process uses it.
    }
  }
}

package io.udfdispatch.support;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A private temporary folder that another JVM can tell from one whose owner has died.
 *
 * <p>The owner locks a file in it, and the system drops that lock when the owner ends in any way.
 * Unlike a process id, a lock is never reused, and means the same in every container.
 */
public final class OwnedFolder implements Closeable {
  private static final SecureRandom RANDOM = new SecureRandom();
  private static final Pattern NAME = Pattern.compile("\\.?udf-[0-9a-f]{16}");
  private static final String LOCK = "owner";
  private static final String UNLOCKED = "owner.new";

  /** A folder lacks its lock only for an instant, unless its owner died in that instant. */
  private static final Duration NO_LOCK_AGE = Duration.ofMinutes(10);

  /**
   * The start of the names of this JVM's folders. It must not open their locks, since closing any
   * descriptor of a file drops the process's lock on it. Every class loader's copy of this class
   * agrees on it.
   */
  private static final String THIS_JVM_PREFIX = "udf-" + HexFormat.of().toHexDigits(jvmIdentity());

  /** Written into the lock. A network file system may not show one machine's locks to another. */
  private static final String KERNEL = bootId();

  /** How long another machine's folder, or one from before a restart, is left alone. */
  private static final Duration OTHER_KERNEL_AGE = Duration.ofDays(7);

  private final Path path;
  private final FileChannel lock;

  private OwnedFolder(Path path, FileChannel lock) {
    this.path = path;
    this.lock = lock;
  }

  private static int jvmIdentity() {
    ProcessHandle self = ProcessHandle.current();
    return Objects.hash(self.pid(), self.info().startInstant());
  }

  private static String bootId() {
    try {
      return Files.readString(Path.of("/proc/sys/kernel/random/boot_id"));
    } catch (IOException e) {
      return "";
    }
  }

  /** A path that {@link #create} takes. All have the same length. */
  public static Path nameIn(Path parent) {
    return parent.toAbsolutePath().resolve(newName());
  }

  /** Like {@link #nameIn}, for a folder that a user looks at. */
  public static Path hiddenNameIn(Path parent) {
    return parent.toAbsolutePath().resolve("." + newName());
  }

  private static String newName() {
    return THIS_JVM_PREFIX + HexFormat.of().toHexDigits(RANDOM.nextInt());
  }

  /** Makes the folder, which only this user can enter. */
  public static OwnedFolder create(Path path) throws IOException {
    Files.createDirectory(
        path, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    FileChannel lock = null;
    try {
      lock = FileChannel.open(Files.writeString(path.resolve(UNLOCKED), KERNEL), WRITE);
      // Only a locked file gets the name that a sweep looks for.
      if (tryLock(lock)) {
        Files.move(path.resolve(UNLOCKED), path.resolve(LOCK));
      }
      return new OwnedFolder(path, lock);
    } catch (IOException e) {
      if (lock != null) {
        lock.close();
      }
      Folders.delete(path);
      throw e;
    }
  }

  private static boolean tryLock(FileChannel file) {
    try {
      return file.tryLock() != null;
    } catch (IOException e) {
      // The file system has no locks. Its folders work, but are never swept.
      return false;
    }
  }

  public Path path() {
    return path;
  }

  /** Deletes the folder with all that it holds. */
  @Override
  public void close() throws IOException {
    try (lock) {
      deleteAllButLock(path);
    }
    // NFS cannot remove a folder while a file in it is open.
    try {
      Folders.delete(path);
    } catch (IOException e) {
      if (Files.exists(path.resolve(LOCK))) {
        throw e;
      }
      // Another JVM's sweep deleted the folder at the same time.
    }
  }

  /** Deletes the folders that this user's dead JVMs have left beside this one, as far as it can. */
  public void sweepSiblings() {
    Path parent = Objects.requireNonNull(path.getParent());
    try (DirectoryStream<Path> siblings =
        Files.newDirectoryStream(parent, OwnedFolder::isOfAnotherJvm)) {
      siblings.forEach(this::sweep);
    } catch (IOException | DirectoryIteratorException e) {
      // A folder may be writable and yet not readable.
    }
  }

  private void sweep(Path sibling) {
    try {
      if (Files.isDirectory(sibling, NOFOLLOW_LINKS)
          && Files.getOwner(sibling, NOFOLLOW_LINKS).equals(Files.getOwner(path))) {
        deleteIfOwnerless(sibling);
      }
    } catch (IOException e) {
      // Its owner or another sweep is deleting it. If not, the next sweep tries again.
    }
  }

  private static boolean isOfAnotherJvm(Path path) {
    String name = String.valueOf(path.getFileName());
    return NAME.matcher(name).matches() && !name.contains(THIS_JVM_PREFIX);
  }

  private static void deleteIfOwnerless(Path folder) throws IOException {
    try (FileChannel lock = FileChannel.open(folder.resolve(LOCK), WRITE, NOFOLLOW_LINKS)) {
      String kernel = Files.readString(folder.resolve(LOCK));
      boolean sameLocks = kernel.isEmpty() || kernel.equals(KERNEL);
      if ((sameLocks || isOlder(folder, OTHER_KERNEL_AGE)) && lock.tryLock() != null) {
        deleteAllButLock(folder);
        Folders.delete(folder);
      }
    } catch (OverlappingFileLockException e) {
      // Another sweep in this JVM has it.
    } catch (NoSuchFileException e) {
      boolean unused = entries(folder).stream().allMatch(entry -> entry.endsWith(UNLOCKED));
      if (unused && isOlder(folder, NO_LOCK_AGE)) {
        Folders.delete(folder);
      }
    }
  }

  private static boolean isOlder(Path folder, Duration age) throws IOException {
    return Files.getLastModifiedTime(folder).toInstant().isBefore(Instant.now().minus(age));
  }

  /** The lock goes last, so that a sweep can finish a deletion that was cut short. */
  private static void deleteAllButLock(Path folder) throws IOException {
    for (Path entry : entries(folder)) {
      if (!entry.endsWith(LOCK)) {
        Folders.delete(entry);
      }
    }
  }

  private static List<Path> entries(Path folder) throws IOException {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.toList();
    } catch (NoSuchFileException e) {
      return List.of();
    }
  }
}

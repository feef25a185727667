package io.udfdispatch.cli.table;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.support.OwnedFolder;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;

/**
 * A file that is written beside its target, and takes the target's place in one step or not at all.
 *
 * <p>It has a private folder of its own. So nobody reads it early, it gets the mode of any new
 * file, and a writer that comes after {@link #close} cannot create it again.
 */
final class PendingFile implements AutoCloseable {
  private final Path target;
  private final OwnedFolder folder;

  PendingFile(Path requested) throws IOException {
    // Through a link, the file is replaced and the link stays.
    target = Files.exists(requested) ? requested.toRealPath() : requested.toAbsolutePath();
    if (Files.exists(target)) {
      if (!Files.isRegularFile(target)) {
        throw new IOException("it is a folder, a pipe or a device. Name a file");
      }
      if (!Files.isWritable(target)) {
        throw new AccessDeniedException(target.toString());
      }
    }
    folder = OwnedFolder.create(OwnedFolder.hiddenNameIn(requireNonNull(target.getParent())));
    folder.sweepSiblings();
  }

  Path path() {
    return folder.path().resolve("output");
  }

  synchronized void publish() throws IOException {
    try (FileChannel written = FileChannel.open(path(), StandardOpenOption.WRITE)) {
      written.force(false);
    }
    PosixFileAttributeView old = Files.getFileAttributeView(target, PosixFileAttributeView.class);
    if (old != null && Files.exists(target)) {
      Files.setPosixFilePermissions(path(), old.readAttributes().permissions());
    }
    Files.move(path(), target, StandardCopyOption.ATOMIC_MOVE);
  }

  @Override
  public synchronized void close() throws IOException {
    folder.close();
  }
}

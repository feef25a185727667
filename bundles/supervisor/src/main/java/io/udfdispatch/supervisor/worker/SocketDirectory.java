package io.udfdispatch.supervisor.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.support.OwnedFolder;
import java.io.File;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One worker's private directory for its socket, made on demand. Each worker has its own, so a temp
 * cleaner cannot spoil the next worker's start. Confined to the worker's thread.
 */
public final class SocketDirectory {
  private static final Logger LOG = LoggerFactory.getLogger(SocketDirectory.class);
  private static final String SOCKET = "w.sock";

  /** The size of {@code sun_path}, less its terminator. */
  static final int LONGEST_PATH = System.getProperty("os.name").equals("Linux") ? 107 : 103;

  private final List<String> folders;
  private @Nullable OwnedFolder directory;

  SocketDirectory(List<String> folders) {
    this.folders = folders;
  }

  /** Deletes what dead hosts have left in these folders. */
  public static void sweep(List<String> folders) {
    for (String folder : folders) {
      try (OwnedFolder ours = OwnedFolder.create(OwnedFolder.nameIn(Path.of(folder)))) {
        ours.sweepSiblings();
      } catch (IOException | InvalidPathException e) {
        LOG.debug("The folder {} cannot be swept.", folder, e);
      }
    }
  }

  Path socketPath() {
    if (directory == null) {
      directory = create();
    }
    return directory.path().resolve(SOCKET);
  }

  private OwnedFolder create() {
    StringBuilder refusals = new StringBuilder();
    boolean mayPass = false;
    for (String folder : folders.stream().sorted(Comparator.comparing(this::bytes)).toList()) {
      refusals.append("\n  ").append(folder).append(": ");
      try {
        Path candidate = OwnedFolder.nameIn(Path.of(folder));
        int length = bytes(candidate.resolve(SOCKET).toString());
        if (length <= LONGEST_PATH) {
          return OwnedFolder.create(candidate);
        }
        refusals.append("the path would have " + length + " bytes; the limit is " + LONGEST_PATH);
      } catch (NoSuchFileException e) {
        refusals.append("there is no such folder");
      } catch (IOException | InvalidPathException e) {
        refusals.append("it cannot be written to (").append(e).append(')');
        // If we may write to the folder, then it is full or we have no descriptor left, and a retry
        // can help.
        mayPass |= new File(folder).isDirectory() && new File(folder).canWrite();
      }
    }
    throw UdfException.builder(
            Kind.WORKER_START,
            "No folder can hold the worker's socket."
                + refusals
                + "\nSet socketDirectory, or java.io.tmpdir, to a short path that is writable and has room.")
        .retryable(mayPass)
        .build();
  }

  private int bytes(String path) {
    return path.getBytes(UTF_8).length;
  }

  /** Deletes the directory with whatever the worker left in it. */
  void delete() {
    if (directory != null) {
      try {
        directory.close();
      } catch (IOException e) {
        LOG.warn("The socket directory {} could not be deleted.", directory.path(), e);
      }
    }
  }
}

package io.udfdispatch.spark.executor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.support.Folders;
import io.udfdispatch.support.OwnedFolder;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The Python worker that this jar carries, so that executors need no package of ours, and never
 * have one of another version. It is unpacked on first use.
 */
final class PythonWorkerFiles implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PythonWorkerFiles.class);
  private static final String ARCHIVE = "udf-python.zip";
  private static final String SCRIPT = "udf_worker.py";

  private @Nullable OwnedFolder folder;
  private boolean closed;

  /** One of the files, without unpacking the others. */
  static String text(String name) {
    try (ZipInputStream files = new ZipInputStream(archive())) {
      for (ZipEntry entry; (entry = files.getNextEntry()) != null; ) {
        if (entry.getName().equals(name)) {
          return new String(files.readAllBytes(), UTF_8);
        }
      }
      throw new java.io.FileNotFoundException(name);
    } catch (IOException e) {
      throw new UncheckedIOException("The jar of UDF Dispatch is damaged.", e);
    }
  }

  private static InputStream archive() {
    return requireNonNull(PythonWorkerFiles.class.getResourceAsStream(ARCHIVE), ARCHIVE);
  }

  synchronized Path script() {
    if (closed) {
      throw UdfException.of(UdfException.Kind.UNAVAILABLE, "This executor is stopping.");
    }
    try {
      // A program that cleans the temp folder may have deleted the files.
      if (folder == null || !Files.exists(folder.path().resolve(SCRIPT))) {
        delete();
        folder =
            OwnedFolder.create(OwnedFolder.nameIn(Path.of(System.getProperty("java.io.tmpdir"))));
        Folders.unzip(archive(), folder.path());
      }
      return folder.path().resolve(SCRIPT);
    } catch (IOException e) {
      delete();
      throw new UncheckedIOException(
          "The Python worker cannot be unpacked. Check that java.io.tmpdir is writable and has room.",
          e);
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    delete();
  }

  private void delete() {
    try {
      if (folder != null) {
        folder.close();
      }
    } catch (IOException e) {
      LOG.warn("The Python worker's files could not be deleted.", e);
    } finally {
      folder = null;
    }
  }
}

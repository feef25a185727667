package io.udfdispatch.spark.executor;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.api.Command;
import io.udfdispatch.api.DispatcherManager;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.spark.function.SparkFunction;
import io.udfdispatch.support.OwnedFolder;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The Python worker that this jar carries, so that executors need no package of ours, and never
 * have one of another version. It is unpacked on first use.
 */
final class PythonWorkers implements SparkFunction.PythonWorker, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PythonWorkers.class);
  private static final String ARCHIVE = "udf-python.zip";
  private static final String SCRIPT = "udf_worker.py";
  private static final List<String> FASTEST_TRANSPORT_FIRST = List.of("stdio", "uds");

  private final DispatcherManager manager;
  private final Map<String, String> properties;
  private final boolean reused;
  private @Nullable OwnedFolder folder;
  private boolean closed;

  PythonWorkers(DispatcherManager manager, Map<String, String> properties, boolean reused) {
    this.manager = manager;
    this.properties = properties;
    this.reused = reused;
  }

  /**
   * If no dispatcher accepts any transport, gives the first. Its session fails with the reasons.
   */
  @Override
  public WorkerSpecification specification(String interpreter, Map<String, String> environment) {
    Command runner = Command.of(interpreter, script().toString()).withEnvironment(environment);
    return FASTEST_TRANSPORT_FIRST.stream()
        .map(transport -> specification(runner, transport))
        .filter(candidate -> manager.explain(candidate).chosen().isPresent())
        .findFirst()
        .orElseGet(() -> specification(runner, FASTEST_TRANSPORT_FIRST.get(0)));
  }

  /** A worker runs one task at a time, since tasks would share the GIL and PySpark's globals. */
  private WorkerSpecification specification(Command runner, String transport) {
    WorkerSpecification.Builder specification =
        WorkerSpecification.builder().runner(runner).supportsReuse(reused);
    if (transport.equals("stdio")) {
      specification.property(WorkerSpecification.TRANSPORT, transport);
    }
    properties.forEach(specification::property);
    return specification.build();
  }

  private synchronized Path script() {
    if (closed) {
      throw UdfException.of(UdfException.Kind.UNAVAILABLE, "This executor is stopping.");
    }
    try {
      // A program that cleans the temp folder may have deleted the files.
      if (folder == null || !Files.exists(folder.path().resolve(SCRIPT))) {
        delete();
        folder =
            OwnedFolder.create(OwnedFolder.nameIn(Path.of(System.getProperty("java.io.tmpdir"))));
        unpack(folder.path());
      }
      return folder.path().resolve(SCRIPT);
    } catch (IOException e) {
      delete();
      throw new UncheckedIOException(
          "The Python worker cannot be unpacked. Check that java.io.tmpdir is writable and has room.",
          e);
    }
  }

  private static void unpack(Path target) throws IOException {
    InputStream archive = requireNonNull(PythonWorkers.class.getResourceAsStream(ARCHIVE), ARCHIVE);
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

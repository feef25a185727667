package io.udfdispatch.tables;

import io.udfdispatch.support.Deadline;
import io.udfdispatch.support.Threads;
import java.time.Duration;
import java.util.Optional;
import org.duckdb.DuckDBDriver;
import org.jspecify.annotations.Nullable;

/** Loads DuckDB's driver and its 60 MB of native code, once. Thread-safe. */
final class DuckDbLibrary {
  private static final Duration EXIT_WAIT = Duration.ofSeconds(5);

  private static boolean tried;
  private static @Nullable String loadFailure;

  private DuckDbLibrary() {}

  /** A failure is not reported here, but by the next call of {@link #load}. */
  static void loadInBackground() {
    Threads threads = new Threads("duckdb");
    Thread loading = threads.create("load", DuckDbLibrary::load);
    try {
      // An exit in the middle would leave the unpacked library behind.
      Runtime.getRuntime()
          .addShutdownHook(threads.create("exit", () -> Deadline.after(EXIT_WAIT).join(loading)));
      loading.start();
    } catch (IllegalStateException exiting) {
      // The JVM is exiting, so no table will be written.
    }
  }

  /** Returns the reason why the library cannot be loaded, or empty if it is loaded. */
  static synchronized Optional<String> load() {
    if (!tried) {
      tried = true;
      try {
        Class.forName(DuckDBDriver.class.getName());
        Class.forName("org.duckdb.DuckDBNative");
      } catch (ClassNotFoundException | LinkageError failure) {
        // Java tells only the first thread why a class cannot be initialized.
        loadFailure = failure.toString();
      }
    }
    return Optional.ofNullable(loadFailure);
  }
}

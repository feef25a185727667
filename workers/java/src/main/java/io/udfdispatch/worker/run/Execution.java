package io.udfdispatch.worker.run;

import io.udfdispatch.arrow.ArrowDataException;
import io.udfdispatch.support.Causes;
import io.udfdispatch.validation.WorkerKeys;
import io.udfdispatch.worker.BatchFunction;
import io.udfdispatch.worker.StreamFunction;
import io.udfdispatch.worker.cleanup.SharedJvm;
import io.udfdispatch.worker.load.FunctionLoadException;
import io.udfdispatch.worker.load.LoadedFunction;
import io.udfdispatch.worker.load.Parameters;
import io.udfdispatch.worker.run.KeptFunctions.Entry;
import java.io.IOException;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.spark.udf.worker.ExecutionError;
import org.apache.spark.udf.worker.Init;
import org.jspecify.annotations.Nullable;

/** The life of one function: load it, run it, close it, and free all that it held. */
public final class Execution {
  private final Init init;
  private final Exchange exchange;
  private final Metrics metrics;
  private final AtomicLong allocatedBytes;
  private final SharedJvm jvm;
  private final KeptFunctions kept;
  private KeptFunctions.@Nullable Key key;
  private boolean functionStays;
  private @Nullable ExecutionError closeError;
  private boolean ranOutOfMemory;

  /**
   * Prepares, and runs nothing yet.
   *
   * @param init with the whole payload inline
   * @param allocatedBytes the worker's count of Arrow memory, which this keeps up to date
   */
  public Execution(
      Init init,
      Exchange exchange,
      Metrics metrics,
      AtomicLong allocatedBytes,
      SharedJvm jvm,
      KeptFunctions kept) {
    this.kept = kept;
    this.init = init;
    this.exchange = exchange;
    this.metrics = metrics;
    this.allocatedBytes = allocatedBytes;
    this.jvm = jvm;
  }

  /**
   * Runs until the input has ended or the session has stopped, and frees everything. The thread
   * must end after this call.
   *
   * @param whenEnded gets what the function's own {@code close} threw, perhaps on another thread.
   *     Other errors go to the exchange.
   */
  public void run(Consumer<Optional<ExecutionError>> whenEnded) {
    try {
      if (!kept.isEmpty()) {
        kept.makeRoomFor(key(), !keeping().isEmpty());
      }
    } catch (RuntimeException | Error e) {
      reportFailedCleanup(e);
    }
    jvm.enter();
    runAndReport();
    try {
      if (!functionStays) {
        jvm.leave(ranOutOfMemory);
      }
    } catch (RuntimeException | Error e) {
      reportFailedCleanup(e);
    }
    jvm.checkHeapThen(ranOutOfMemory, () -> whenEnded.accept(Optional.ofNullable(closeError)));
  }

  private void runAndReport() {
    try (SweepingAllocator allocator = new SweepingAllocator(allocatedBytes)) {
      Context context = new Context(init, exchange, metrics, allocator);
      String lack = loadAndRun(context, allocator);
      if (lack != null) {
        exchange.fail(Errors.outOfMemory(lack));
      }
    } catch (ArrowDataException e) {
      exchange.fail(Errors.protocol("A schema in Init cannot be used. " + e.getMessage()));
    } catch (FunctionLoadException e) {
      exchange.fail(Errors.load(e));
    } catch (IOException | InterruptedException | RuntimeException | Error e) {
      ranOutOfMemory |= e instanceof OutOfMemoryError;
      exchange.fail(Errors.worker(e));
    }
  }

  /**
   * Null, or the message of an OutOfMemoryError that could not be reported. Nothing refers to the
   * function, its classes or the error after the return, so what their fields held can be
   * collected.
   */
  private @Nullable String loadAndRun(Context context, SweepingAllocator allocator)
      throws FunctionLoadException, IOException, InterruptedException {
    Thread thread = Thread.currentThread();
    ClassLoader ours = thread.getContextClassLoader();
    try {
      Entry entry =
          kept.isEmpty() ? null : kept.join(key(), null, exchange::isStopped).orElse(null);
      LoadedFunction loaded =
          entry != null
              ? entry.loaded
              : LoadedFunction.load(init.getUdf(), Parameters.in(context.conf()));
      if (entry == null && (loaded.isKept() || !Set.of("", WorkerKeys.NEVER).contains(keeping()))) {
        entry = kept.join(key(), loaded, exchange::isStopped).orElseThrow();
        // Another session may have been quicker.
        loaded = entry.loaded;
      }
      thread.setContextClassLoader(loaded.loader());
      runUsersCode(loaded, entry, new Batches(exchange, context, allocator));
      return null;
    } catch (OutOfMemoryError e) {
      ranOutOfMemory = true;
      String message = e.getMessage();
      return message == null ? "" : message;
    } finally {
      thread.setContextClassLoader(ours);
    }
  }

  private void runUsersCode(LoadedFunction loaded, @Nullable Entry entry, Batches batches) {
    Object function = entry == null ? null : entry.instance;
    try {
      // No sooner: an interrupt can close files that the compiler shares between sessions.
      exchange.becomeInterruptible();
      boolean onlyLoads = init.getSessionConfOrDefault(WorkerKeys.LOAD_ONLY, "").equals("true");
      if (function == null && (entry != null || !onlyLoads)) {
        function = loaded.instantiate();
      }
      if (entry != null) {
        entry.instance = function;
      }
      if (function == null || onlyLoads) {
        batches.runNothing();
      } else if (function instanceof BatchFunction batchFunction) {
        batches.run(batchFunction);
      } else {
        batches.run((StreamFunction) function);
      }
    } catch (Throwable thrown) {
      exchange.fail(Errors.at(batches.place(), describe(thrown)));
    } finally {
      end(loaded, entry, function);
    }
  }

  private void end(LoadedFunction loaded, @Nullable Entry entry, @Nullable Object function) {
    boolean isUnwanted =
        keeping().equals(WorkerKeys.NEVER)
            || (keeping().equals(WorkerKeys.UNTIL_FINISH) && !exchange.isStopped());
    functionStays = entry != null && !kept.leave(entry, !isUnwanted && !ranOutOfMemory);
    if (functionStays) {
      return;
    }
    try {
      if (function instanceof AutoCloseable closeable) {
        close(closeable);
      }
    } finally {
      finish(loaded);
    }
  }

  private String keeping() {
    return init.getSessionConfOrDefault(WorkerKeys.KEEP_FUNCTION, "");
  }

  private KeptFunctions.Key key() {
    key = key == null ? KeptFunctions.Key.of(init) : key;
    return key;
  }

  private void close(AutoCloseable function) {
    // The interrupt that stopped the function must not also break its clean-up.
    Thread.interrupted();
    try {
      function.close();
    } catch (Throwable thrown) {
      closeError = describe(thrown);
    }
  }

  private void finish(LoadedFunction loaded) {
    try {
      jvm.finish(loaded.loader(), exchange::isStopped);
    } catch (RuntimeException | LinkageError e) {
      reportFailedCleanup(e);
    }
  }

  /** Clean-up calls the function's drivers, executors and log handlers, which may throw. */
  private void reportFailedCleanup(Throwable failure) {
    jvm.report("What a function left could not be cleaned up: " + failure);
  }

  /** Also notes the errors, perhaps from another thread, that leave the JVM unfit. */
  private ExecutionError describe(Throwable thrown) {
    for (Throwable cause : Causes.chain(thrown).toList()) {
      ranOutOfMemory |= cause instanceof OutOfMemoryError;
      if (cause instanceof UnsatisfiedLinkError) {
        jvm.report("A native library could not be loaded. An earlier function may hold it.");
      }
    }
    return Errors.thrown(thrown);
  }
}

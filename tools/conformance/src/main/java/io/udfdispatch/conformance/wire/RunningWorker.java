package io.udfdispatch.conformance.wire;

import io.udfdispatch.api.UdfException;
import java.util.concurrent.CompletableFuture;

/** One worker under test. */
public interface RunningWorker extends AutoCloseable {
  Wire wire();

  /** Completes if the process ends or is found to hang, with its exit status if it has one. */
  CompletableFuture<UdfException> exit();

  /** The end of what it has printed. */
  String lastOutput();

  /** Starts to end the worker, and may return before it has ended. */
  @Override
  void close();
}

package io.udfdispatch.cli.run;

import io.udfdispatch.cli.failure.Failure;
import io.udfdispatch.cli.platform.BundleOptions;
import io.udfdispatch.embedded.Platform;
import io.udfdispatch.support.Causes;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.slf4j.LoggerFactory;

/** A platform that starts on a thread of its own, while the caller opens its files. */
final class StartingPlatform implements AutoCloseable {
  private final CompletableFuture<Platform> platform;

  StartingPlatform(BundleOptions bundles, Platform.Builder builder) {
    // SLF4J complains on stderr if a second thread uses it while the first is setting it up.
    LoggerFactory.getILoggerFactory();
    platform =
        CompletableFuture.supplyAsync(
            () -> bundles.start(builder), start -> new Thread(start, "udf-platform-start").start());
  }

  /** Waits for the start, which has a time limit of its own. */
  Platform get() {
    try {
      return platform.join();
    } catch (CompletionException failure) {
      throw Failure.of(Causes.ofFuture(failure));
    }
  }

  /** Returns when every worker is gone. */
  @Override
  public void close() {
    // A start that failed has cleaned up after itself.
    Platform started = platform.exceptionally(failure -> null).join();
    if (started != null) {
      started.close();
    }
  }
}

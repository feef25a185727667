package io.udfdispatch.cli.run;

import io.udfdispatch.cli.platform.BundleOptions;
import io.udfdispatch.embedded.Platform;
import java.util.concurrent.CompletableFuture;

/** A platform that starts on a thread of its own, while the caller opens its files. */
final class StartingPlatform implements AutoCloseable {
  private final CompletableFuture<Platform> platform;

  StartingPlatform(BundleOptions bundles, Platform.Builder builder) {
    platform =
        CompletableFuture.supplyAsync(
            () -> bundles.start(builder), start -> new Thread(start, "udf-platform-start").start());
  }

  /** Waits for the start, which has a time limit of its own. */
  Platform get() {
    return platform.join();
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

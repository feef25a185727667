package io.udfdispatch.worker.launch;

import io.udfdispatch.worker.cleanup.LastingEffect;
import java.util.function.Consumer;

/**
 * Handles lasting effects in a standing worker, which no host can retire. Stopping would fail other
 * hosts' sessions until it is restarted, so it only warns, unless functions would fail anyway.
 */
final class LastingEffectLog implements Consumer<LastingEffect> {
  private final Consumer<String> warnings;
  private final Runnable stop;
  private String lastReason = "";
  private boolean isFatal;

  LastingEffectLog(Consumer<String> warnings, Runnable stop) {
    this.warnings = warnings;
    this.stop = stop;
  }

  @Override
  public synchronized void accept(LastingEffect effect) {
    if (effect.isFatal()) {
      warnings.accept(effect.reason() + " The worker stops, so that it can be restarted.");
      isFatal = true;
      stop.run();
    } else if (!effect.reason().equals(lastReason)) {
      warnings.accept(effect.reason() + " The worker serves on. Restart it when you can.");
    }
    lastReason = effect.reason();
  }

  synchronized boolean isFatal() {
    return isFatal;
  }
}

package io.udfdispatch.worker.launch;

import io.udfdispatch.worker.cleanup.Damage;
import java.util.function.Consumer;

/**
 * What a standing worker does about damage, since no host can retire it. Stopping would fail other
 * hosts' sessions until it is restarted, so it only warns, unless functions would fail anyway.
 */
final class DamageLog implements Consumer<Damage> {
  private final Consumer<String> warnings;
  private final Runnable stop;
  private String lastReason = "";
  private boolean isFatal;

  DamageLog(Consumer<String> warnings, Runnable stop) {
    this.warnings = warnings;
    this.stop = stop;
  }

  @Override
  public synchronized void accept(Damage damage) {
    if (damage.isFatal()) {
      warnings.accept(damage.reason() + " The worker stops, so that it can be restarted.");
      isFatal = true;
      stop.run();
    } else if (!damage.reason().equals(lastReason)) {
      warnings.accept(damage.reason() + " The worker serves on. Restart it when you can.");
    }
    lastReason = damage.reason();
  }

  synchronized boolean isFatal() {
    return isFatal;
  }
}

package io.udfdispatch.manager;

import io.udfdispatch.support.Timer;
import io.udfdispatch.support.Timer.Timeout;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Things that are unused, longest first, each with the time-out that ends it. Guarded by its
 * owner's lock.
 */
final class IdleTimers<K> {
  /** One period in which a thing is unused. */
  final class IdlePeriod {
    private final K key;
    private Timeout timeout = Timeout.NONE;

    private IdlePeriod(K key) {
      this.key = key;
    }

    /** Ends the period. Returns false if the thing was used again after the timer fired. */
    boolean end() {
      return periods.remove(key, this);
    }
  }

  private final Map<K, IdlePeriod> periods = new LinkedHashMap<>();
  private final Timer timer;

  IdleTimers(Timer timer) {
    this.timer = timer;
  }

  /** The callback runs without the lock. It must take it, then check {@link IdlePeriod#end}. */
  void start(K key, Duration idleTime, Consumer<IdlePeriod> onExpiry) {
    stop(key);
    IdlePeriod period = new IdlePeriod(key);
    periods.put(key, period);
    period.timeout = timer.schedule(idleTime, () -> onExpiry.accept(period));
  }

  void stop(K key) {
    IdlePeriod period = periods.remove(key);
    if (period != null) {
      period.timeout.cancel();
    }
  }

  /** All but the {@code kept} things that were used most recently. */
  List<K> beyond(int kept) {
    return periods.keySet().stream().limit(Math.max(periods.size() - kept, 0)).toList();
  }
}

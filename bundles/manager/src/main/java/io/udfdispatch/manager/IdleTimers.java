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
  /** One spell of idleness. */
  final class Spell {
    private final K key;
    private Timeout timeout = Timeout.NONE;

    private Spell(K key) {
      this.key = key;
    }

    /** Ends the spell. Returns false if the thing was used again after the timer fired. */
    boolean end() {
      return spells.remove(key, this);
    }
  }

  private final Map<K, Spell> spells = new LinkedHashMap<>();
  private final Timer timer;

  IdleTimers(Timer timer) {
    this.timer = timer;
  }

  /** The callback runs without the lock. It must take it, then check {@link Spell#end}. */
  void start(K key, Duration idleTime, Consumer<Spell> onExpiry) {
    stop(key);
    Spell spell = new Spell(key);
    spells.put(key, spell);
    spell.timeout = timer.schedule(idleTime, () -> onExpiry.accept(spell));
  }

  void stop(K key) {
    Spell spell = spells.remove(key);
    if (spell != null) {
      spell.timeout.cancel();
    }
  }

  /** The longest idle, as many as must go for only {@code kept} to remain. */
  List<K> beyond(int kept) {
    return spells.keySet().stream().limit(Math.max(spells.size() - kept, 0)).toList();
  }
}

package io.udfdispatch.itests.lifetime.soak;

import io.udfdispatch.api.UdfException.Kind;
import java.util.Arrays;
import java.util.Optional;
import java.util.Random;
import java.util.Set;

/** What is done to one session, how often, and what may come of it. */
enum Disturbance {
  NONE(40, true),
  /** Its scope's workers are killed just before it, which it must not notice. */
  KILL_IDLE(3, true),
  KILL(4, true, Kind.WORKER_DIED),
  CANCEL(8, true, Kind.CANCELLED),
  INTERRUPT(8, true, Kind.CANCELLED),
  /** Its scope is released by another thread. */
  RELEASE(3, true, Kind.CANCELLED),
  /** The caller reads one batch, and closes. */
  CLOSE_EARLY(8, false, Kind.CANCELLED),
  /** The caller reads one batch, and never closes. Its scope is released next. */
  NEVER_CLOSE(3, false, Kind.CANCELLED),
  THROW(6, false, Kind.FUNCTION),
  EXIT(2, false, Kind.WORKER_DIED),
  /** The function starts a child that ignores SIGTERM, and leaves it. */
  SPAWN(2, true),
  /** Its globals hold much memory, a file that it never closes, threads and child processes. */
  HOLD(5, true),
  /** The function starts a thread that never ends. */
  THREAD(2, true),
  /** The function stops for good, and ignores the cancel that follows its time-out. */
  HANG(1, false, Kind.TIMEOUT);

  private static final int TOTAL = Arrays.stream(values()).mapToInt(each -> each.weight).sum();

  private final int weight;
  private final boolean maySucceed;

  @SuppressWarnings("ImmutableEnumChecker") // Set.of is immutable.
  private final Set<Kind> failures;

  Disturbance(int weight, boolean maySucceed, Kind... failures) {
    this.weight = weight;
    this.maySucceed = maySucceed;
    this.failures = Set.of(failures);
  }

  static Disturbance pick(Random random) {
    int left = random.nextInt(TOTAL);
    for (Disturbance disturbance : values()) {
      left -= disturbance.weight;
      if (left < 0) {
        return disturbance;
      }
    }
    throw new AssertionError();
  }

  boolean allows(Optional<Kind> failure) {
    return failure.map(failures::contains).orElse(maySucceed);
  }
}

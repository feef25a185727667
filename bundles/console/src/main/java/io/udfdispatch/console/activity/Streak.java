package io.udfdispatch.console.activity;

import java.time.Duration;

/** Failures in a row, and the time and summary of the latest. */
record Streak(long failures, Duration latestAt, String latest) {
  static final Streak NONE = new Streak(0, Duration.ZERO, "");

  Streak plus(long more, Duration now, String summary) {
    return new Streak(failures + more, now, summary);
  }

  /** The failures, or zero once the latest is too old to matter. */
  long recentFailures(Duration now, HealthRule rule) {
    return now.minus(latestAt).compareTo(rule.window()) < 0 ? failures : 0;
  }
}

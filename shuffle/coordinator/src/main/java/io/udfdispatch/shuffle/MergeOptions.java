package io.udfdispatch.shuffle;

import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** When to finalize, and how hard to try. Immutable. The ratio and both waits start as Spark's. */
public final class MergeOptions {
  public static final MergeOptions DEFAULT = builder().build();

  private final double pushedRatio;
  private final Duration pushWait;
  private final Duration answerTime;
  private final Duration lateTime;
  private final Duration retryAfter;
  private final int attempts;
  private final @Nullable String secret;

  private MergeOptions(Builder builder) {
    pushedRatio = builder.pushedRatio;
    pushWait = builder.pushWait;
    answerTime = builder.answerTime;
    lateTime = builder.lateTime;
    retryAfter = builder.retryAfter;
    attempts = builder.attempts;
    secret = builder.secret;
  }

  public static Builder builder() {
    return new Builder();
  }

  /** The share of the maps whose pushes end the wait. */
  public double pushedRatio() {
    return pushedRatio;
  }

  /** The longest wait for pushes, from when the last map finishes. */
  public Duration pushWait() {
    return pushWait;
  }

  /** The one deadline of all services and attempts, from when finalizing starts. */
  public Duration answerTime() {
    return answerTime;
  }

  /** For how long after the deadline answers are still handed over. */
  public Duration lateTime() {
    return lateTime;
  }

  /** The silence after which another attempt starts. The silent one may still answer. */
  public Duration retryAfter() {
    return retryAfter;
  }

  /** How often one service is asked, at most. */
  public int attempts() {
    return attempts;
  }

  /** The application's secret in Spark's authentication. */
  public Optional<String> secret() {
    return Optional.ofNullable(secret);
  }

  /** Not thread-safe. A value that is out of range gets an {@link IllegalArgumentException}. */
  public static final class Builder {
    private static final int MOST_ATTEMPTS = 10;
    private static final Duration LONGEST = Duration.ofDays(365);

    private double pushedRatio = 1;
    private Duration pushWait = Duration.ofSeconds(10);
    private Duration answerTime = Duration.ofSeconds(10);
    private Duration lateTime = Duration.ofMinutes(1);
    private Duration retryAfter = Duration.ofSeconds(2);
    private int attempts = 4;
    private @Nullable String secret;

    private Builder() {}

    public Builder pushedRatio(double ratio) {
      require(ratio > 0 && ratio <= 1, "pushedRatio must be above 0 and at most 1, not " + ratio);
      pushedRatio = ratio;
      return this;
    }

    /** May be zero. */
    public Builder pushWait(Duration time) {
      pushWait = time.isZero() ? time : positive("pushWait", time);
      return this;
    }

    public Builder answerTime(Duration time) {
      answerTime = positive("answerTime", time);
      return this;
    }

    public Builder lateTime(Duration time) {
      lateTime = positive("lateTime", time);
      return this;
    }

    public Builder retryAfter(Duration time) {
      retryAfter = positive("retryAfter", time);
      return this;
    }

    public Builder attempts(int count) {
      require(count >= 1 && count <= MOST_ATTEMPTS, "attempts must be from 1 to 10, not " + count);
      attempts = count;
      return this;
    }

    public Builder secret(String text) {
      require(!text.isEmpty(), "A secret cannot be empty");
      secret = text;
      return this;
    }

    public MergeOptions build() {
      return new MergeOptions(this);
    }

    private static Duration positive(String name, Duration time) {
      require(
          time.compareTo(Duration.ZERO) > 0 && time.compareTo(LONGEST) <= 0,
          name + " must be positive and at most a year, not " + time);
      return time;
    }

    private static void require(boolean holds, String rule) {
      if (!holds) {
        throw new IllegalArgumentException(rule + ".");
      }
    }
  }
}

package io.udfdispatch.shuffle.coordinator.wire;

import io.udfdispatch.support.text.Text;

/** The service's own refusal of a request: the first line of the stack trace that it sent. */
public final class RpcRefusal extends Exception {
  private static final long serialVersionUID = 1;
  private static final int LONGEST = 500;

  RpcRefusal(String stackTrace) {
    super(
        Text.start(
            stackTrace.lines().findFirst().orElse("").replaceFirst("^[\\w$]+\\.[\\w.$]+: ", ""),
            LONGEST));
  }

  /** What Spark's service says both of an old merge, and of one that it has finalized already. */
  public boolean isStale() {
    return says("stale shuffle finalize request");
  }

  /** In Spark's words, or in our service's. */
  public boolean asksForSecret() {
    return says("Expected SaslMessage") || says("requires Spark's authentication");
  }

  private boolean says(String words) {
    return String.valueOf(getMessage()).contains(words);
  }
}

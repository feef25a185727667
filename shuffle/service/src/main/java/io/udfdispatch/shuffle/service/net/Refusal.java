package io.udfdispatch.shuffle.service.net;

/** Why a request is not served. Spark sends a failure as a stack trace, so this has none. */
@SuppressWarnings("OverrideThrowableToString")
public final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1;

  public Refusal(String reason) {
    super(reason, null, false, false);
  }

  @Override
  public String toString() {
    return String.valueOf(getMessage());
  }
}

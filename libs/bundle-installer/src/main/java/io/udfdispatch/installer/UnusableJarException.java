package io.udfdispatch.installer;

/** Says why a jar cannot be used. The message is written to follow "Cannot use FILE: ". */
public final class UnusableJarException extends Exception {
  private static final long serialVersionUID = 1;

  public UnusableJarException(String reason) {
    super(reason);
  }

  UnusableJarException(String reason, Exception cause) {
    super(reason, cause);
  }
}

package io.udfdispatch.shuffle;

import static java.util.Objects.requireNonNull;

/** Why a service's statuses are missing. Its blocks can still be fetched unmerged. */
public final class MergeException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** More kinds may be added. */
  public enum Kind {
    /** No attempt could connect, or keep its connection until the answer was whole. */
    UNREACHABLE,
    /** There was no answer by the deadline. */
    TIMED_OUT,
    /** The service refused, as for an unknown application, another attempt or an old merge. */
    REFUSED,
    /** The answer to one attempt never came, and Spark's service does not answer twice. */
    LOST_ANSWER,
    /** The service wants a secret, another one, or none. */
    AUTHENTICATION,
    /** The answer makes no sense, or is too large. */
    PROTOCOL,
    /** The coordinator has stopped, or is at one of its limits. */
    UNAVAILABLE
  }

  private final Kind kind;

  public MergeException(Kind kind, String message) {
    super(message);
    this.kind = requireNonNull(kind);
  }

  public Kind kind() {
    return kind;
  }
}

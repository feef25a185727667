package io.udfdispatch.validation;

/** A message is not valid Arrow, or cannot be checked. The text continues a sentence. */
public final class InvalidArrowException extends RuntimeException {
  private static final long serialVersionUID = 1;

  InvalidArrowException(String fault) {
    super(fault);
  }
}

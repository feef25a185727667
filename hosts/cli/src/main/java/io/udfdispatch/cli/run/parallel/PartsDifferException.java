package io.udfdispatch.cli.run.parallel;

import io.udfdispatch.arrow.ArrowDataException;

/** The function gave different columns for different parts of the table. */
public final class PartsDifferException extends RuntimeException {
  private static final long serialVersionUID = 1;

  PartsDifferException(ArrowDataException mismatch) {
    super(
        "The workers returned different columns. "
            + mismatch.getMessage()
            + "\nDeclare them with --returns.",
        mismatch);
  }
}

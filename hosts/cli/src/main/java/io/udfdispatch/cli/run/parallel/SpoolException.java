package io.udfdispatch.cli.run.parallel;

/** The temp folder could not hold the parts of a table. */
public final class SpoolException extends RuntimeException {
  private static final long serialVersionUID = 1;

  SpoolException(Exception cause) {
    super(
        "--parallel keeps the table and its result in %s, which failed: %s. Point TMPDIR at a folder with room for both."
            .formatted(System.getProperty("java.io.tmpdir"), cause.getMessage()),
        cause);
  }
}

package io.udfdispatch.tables;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.support.FileErrors;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;

/** A table cannot be read or written. The message names the file, the cause and the repair. */
public final class TableException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public TableException(String message) {
    super(message);
  }

  public static TableException reading(Object file, String cause) {
    return new TableException("Cannot read " + file + ": " + cause);
  }

  /** For an {@link IOException}, checked or not. */
  public static TableException reading(Object file, Exception failure) {
    IOException cause =
        failure instanceof UncheckedIOException wrapper
            ? requireNonNull(wrapper.getCause())
            : (IOException) failure;
    return reading(
        file,
        cause instanceof CharacterCodingException
            ? "it is not text in the expected encoding, which is UTF-8 by default. Name its own, as in --encoding windows-1252."
                + (file instanceof Source source && source.isPart()
                    ? " That flag applies to all the files, so if only some need it, save those as UTF-8 instead."
                    : "")
            : cause instanceof EOFException
                ? "it is cut short. Write or copy it again."
                : FileErrors.describe(cause));
  }

  public static TableException writing(Object target, String cause) {
    return new TableException("Cannot write " + target + ": " + cause);
  }
}

package io.udfdispatch.support;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Optional;

/** Words for failed file operations, whose exceptions often hold nothing but the path. */
public final class FileErrors {
  private FileErrors() {}

  /** A sentence that says why the operation failed. */
  public static String describe(IOException failure) {
    if (failure instanceof NoSuchFileException) {
      return "there is no such file or folder. Check the path.";
    }
    if (failure instanceof AccessDeniedException) {
      return "permission denied. Check its owner and mode.";
    }
    String reason =
        failure instanceof FileSystemException named ? named.getReason() : failure.getMessage();
    return (reason == null ? failure.getClass().getSimpleName() : reason) + ".";
  }

  /** Why the path is not a regular file that may be read, if it is not. */
  public static Optional<String> whyUnreadable(Path file) {
    try {
      BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
      if (attributes.isDirectory()) {
        return Optional.of("it is a folder. Name a file.");
      }
      if (!attributes.isRegularFile()) {
        return Optional.of("it is a pipe or a device. Save its contents to a file first.");
      }
      Files.newByteChannel(file).close();
      return Optional.empty();
    } catch (IOException failure) {
      return Optional.of(describe(failure));
    }
  }
}

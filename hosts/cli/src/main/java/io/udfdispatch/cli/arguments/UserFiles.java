package io.udfdispatch.cli.arguments;

import io.udfdispatch.cli.failure.Failure;
import io.udfdispatch.support.FileErrors;
import io.udfdispatch.support.Words;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Reads the small files that a user names, other than tables. */
public final class UserFiles {
  private UserFiles() {}

  public static byte[] read(Path file, long limit) {
    Optional<String> obstacle = FileErrors.whyUnreadable(file);
    if (obstacle.isPresent()) {
      throw unreadable(file, obstacle.get());
    }
    try {
      if (Files.size(file) > limit) {
        throw unreadable(file, "it is over the limit of " + Words.bytes(limit) + ".");
      }
      return Files.readAllBytes(file);
    } catch (IOException failure) {
      throw unreadable(file, FileErrors.describe(failure));
    }
  }

  private static Failure unreadable(Path file, String cause) {
    return Failure.usage("Cannot read " + file + ": " + cause);
  }
}

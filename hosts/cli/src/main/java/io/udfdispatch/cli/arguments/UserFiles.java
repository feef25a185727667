package io.udfdispatch.cli.arguments;

import io.udfdispatch.cli.failure.Failure;
import io.udfdispatch.support.FileErrors;
import io.udfdispatch.support.Words;
import io.udfdispatch.textfiles.TextFiles;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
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

  public static String readText(Path file, long limit) {
    try {
      return TextFiles.decode(read(file, limit));
    } catch (CharacterCodingException e) {
      throw unreadable(file, "it is not text in UTF-8. Save it as that.");
    }
  }

  private static Failure unreadable(Path file, String cause) {
    return Failure.usage("Cannot read " + file + ": " + cause);
  }
}

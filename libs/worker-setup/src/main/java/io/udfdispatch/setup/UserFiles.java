package io.udfdispatch.setup;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.support.FileErrors;
import io.udfdispatch.support.Words;
import io.udfdispatch.textfiles.TextFiles;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/** Finds the user's cache, and reads the small files that a user names, other than tables. */
public final class UserFiles {
  private UserFiles() {}

  /** Our folder in the user's cache, by these environment variables. It may not exist yet. */
  public static Path cache(Map<String, String> variables) {
    String cache = variables.getOrDefault("XDG_CACHE_HOME", "");
    String home = variables.getOrDefault("HOME", "");
    Path folder =
        cache.isEmpty()
            ? Path.of(home.isEmpty() ? System.getProperty("user.home") : home, ".cache")
            : Path.of(cache);
    return folder.toAbsolutePath().resolve("udf-dispatch");
  }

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

  private static UdfException unreadable(Path file, String cause) {
    return UdfException.of(Kind.INVALID_SPECIFICATION, "Cannot read " + file + ": " + cause);
  }
}

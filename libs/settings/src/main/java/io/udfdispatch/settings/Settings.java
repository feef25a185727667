package io.udfdispatch.settings;

import io.udfdispatch.support.Addresses;
import java.net.InetAddress;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Optional;

/** Checks on a component's configuration. */
public final class Settings {
  private Settings() {}

  /**
   * Reads a path.
   *
   * @throws IllegalArgumentException naming the setting, if the text cannot name a file
   */
  public static Path path(String setting, String value) {
    try {
      return Path.of(value);
    } catch (InvalidPathException e) {
      throw refusal(setting, "be a path in the host's locale", '"' + value + '"');
    }
  }

  /** Like {@link #path}, for a setting that may be left empty. */
  public static Optional<Path> optionalPath(String setting, String value) {
    return value.isEmpty() ? Optional.empty() : Optional.of(path(setting, value));
  }

  /** Reads an IP address. No name is looked up, since a check must not block. */
  public static InetAddress address(String setting, String value) {
    return Addresses.literal(value)
        .orElseThrow(
            () -> refusal(setting, "be an IP address, such as 127.0.0.1", '"' + value + '"'));
  }

  /** For a value that breaks a rule, such as "be absolute". */
  public static IllegalArgumentException refusal(String setting, String rule, Object value) {
    return new IllegalArgumentException(
        "The setting " + setting + " must " + rule + ", not " + value + ".");
  }
}

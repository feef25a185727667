package io.udfdispatch.settings;

import io.udfdispatch.support.Addresses;
import java.net.InetAddress;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;

/** Checks on a component's configuration. */
public final class Settings {
  private Settings() {}

  /**
   * Returns the value.
   *
   * @throws IllegalArgumentException naming the setting, if the value is too small
   */
  public static <N extends Number> N atLeast(long least, String setting, N value) {
    if (value.longValue() < least) {
      throw refusal(setting, "be at least " + least, value);
    }
    return value;
  }

  /** Like {@link #atLeast}, for a value that is too large. */
  public static <N extends Number> N atMost(long most, String setting, N value) {
    if (value.longValue() > most) {
      throw refusal(setting, "be at most " + most, value);
    }
    return value;
  }

  /** Like {@link #atLeast}, for text that cannot name a file. */
  public static Path path(String setting, String value) {
    try {
      return Path.of(value);
    } catch (InvalidPathException e) {
      throw refusal(setting, "be a path in the host's locale", '"' + value + '"');
    }
  }

  /** Like {@link #atLeast}, for a number that is neither a port nor 0. */
  public static int port(String setting, int value) {
    return atMost(65_535, setting, atLeast(0, setting, value));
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

package io.udfdispatch.support;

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
      throw new IllegalArgumentException(
          "The setting " + setting + " must be at least " + least + ", not " + value + ".");
    }
    return value;
  }
}

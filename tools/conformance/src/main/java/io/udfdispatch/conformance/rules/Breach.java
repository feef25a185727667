package io.udfdispatch.conformance.rules;

/** The worker did not do as expected. What it did instead is in the transcript. */
final class Breach extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String expected;
  private final String doubtAboutPayload;

  Breach(String expected) {
    this(expected, "");
  }

  /** For an outcome that a sound worker would also have, given a payload that is no echo. */
  Breach(String expected, String doubtAboutPayload) {
    super(expected, null, false, false);
    this.expected = expected;
    this.doubtAboutPayload = doubtAboutPayload;
  }

  static void unless(boolean kept, String expected) {
    if (!kept) {
      throw new Breach(expected);
    }
  }

  String expected() {
    return expected;
  }

  String doubtAboutPayload() {
    return doubtAboutPayload;
  }
}

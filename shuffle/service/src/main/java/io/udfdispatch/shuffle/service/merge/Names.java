package io.udfdispatch.shuffle.service.merge;

import io.udfdispatch.shuffle.service.net.Refusal;
import io.udfdispatch.support.text.Text;
import java.util.regex.Pattern;

/** Checks on the names in requests, which Spark puts into paths and logs as they come. */
final class Names {
  /** With its numbers, a merged file's name then fits in 255 bytes. */
  private static final Pattern PLAIN = Pattern.compile("[A-Za-z0-9._-]{1,200}");

  private Names() {}

  static String plain(String what, String name) {
    if (!PLAIN.matcher(name).matches()) {
      throw new Refusal(
          "%s must have 1 to 200 ASCII letters, digits, dots, dashes or underscores, not %s."
              .formatted(what, quote(name)));
    }
    return name;
  }

  static String quote(String given) {
    return '"' + Text.line(Text.start(given, 200)) + '"';
  }
}

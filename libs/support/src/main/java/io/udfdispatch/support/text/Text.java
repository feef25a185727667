package io.udfdispatch.support.text;

import static java.util.stream.Collectors.joining;

import java.util.Locale;
import java.util.regex.Pattern;

/** Makes untrusted text safe to print, by escaping each character that could control a terminal. */
public final class Text {
  private static final String CUT = "...";
  private static final Pattern CONTROL = Pattern.compile("\\p{Cc}");

  private Text() {}

  /** The text as one line. */
  public static String line(String text) {
    StringBuilder safe = new StringBuilder(text.length());
    text.codePoints().forEach(point -> append(safe, point));
    return safe.toString();
  }

  /** Like {@link #line}, but keeps the zero-width joiners, which some scripts and emoji need. */
  public static String prose(String text) {
    StringBuilder safe = new StringBuilder(text.length());
    text.codePoints()
        .forEach(
            point -> {
              if (point == 0x200c || point == 0x200d) {
                safe.appendCodePoint(point);
              } else {
                append(safe, point);
              }
            });
    return safe.toString();
  }

  /** The text with a space for each control character, where the exact text does not matter. */
  public static String blanked(String text) {
    return CONTROL.matcher(text).replaceAll(" ");
  }

  /** The text with its line breaks, and with spaces for tabs. */
  public static String lines(String text) {
    return text.replace("\t", "    ").lines().map(Text::line).collect(joining("\n"));
  }

  /** The start of the text as one line, of at most so many characters. */
  public static String start(String text, int most) {
    // Escaping only lengthens, so no more than this can be shown.
    String safe = line(text.substring(0, (int) Math.min(text.length(), 2L * most + 2)));
    return safe.codePointCount(0, safe.length()) <= most
        ? safe
        : safe.substring(0, safe.offsetByCodePoints(0, most - CUT.length())) + CUT;
  }

  /** The lines of the text's last characters. */
  public static String end(String text, int most) {
    String trimmed = text.stripTrailing();
    return lines(
        trimmed.length() <= most ? trimmed : CUT + trimmed.substring(trimmed.length() - most));
  }

  /** A constant's name in lower case, for labels and tables. */
  public static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  /** About how many columns an escaped line takes on a terminal. */
  public static int width(String line) {
    return line.codePoints().map(Text::width).sum();
  }

  private static int width(int point) {
    int type = Character.getType(point);
    if (type == Character.NON_SPACING_MARK || type == Character.ENCLOSING_MARK) {
      return 0;
    }
    boolean wide =
        Character.isIdeographic(point)
            || (point >= 0x3000 && point <= 0x30FF) // CJK punctuation and kana
            || (point >= 0xAC00 && point <= 0xD7A3) // Hangul
            || (point >= 0xFF01 && point <= 0xFF60) // full-width forms
            || (point >= 0x1F300 && point <= 0x1FAFF); // emoji
    return wide ? 2 : 1;
  }

  private static void append(StringBuilder safe, int point) {
    switch (Character.getType(point)) {
      case Character.CONTROL,
          Character.FORMAT,
          Character.SURROGATE,
          Character.LINE_SEPARATOR,
          Character.PARAGRAPH_SEPARATOR ->
          safe.append(
              point == '\n'
                  ? "\\n"
                  : point <= 0xFF ? "\\x%02x".formatted(point) : "\\u%04x".formatted(point));
      default -> safe.appendCodePoint(point);
    }
  }
}

package io.udfdispatch.cli.log;

import static java.util.stream.Collectors.joining;

import io.udfdispatch.support.text.Text;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.slf4j.event.Level;

/**
 * Formats one log entry. Workers and callers supply much of the text, so control characters are
 * escaped, and all lines but the first are indented. Thus no text can imitate another entry.
 */
final class LogLine {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSXXX", Locale.ROOT);

  private LogLine() {}

  static String of(
      OffsetDateTime time, Level level, String logger, String message, @Nullable Throwable cause) {
    String source = logger.replaceFirst("^io\\.udfdispatch\\.", "");
    StringWriter text = new StringWriter().append(message);
    if (cause != null) {
      cause.printStackTrace(new PrintWriter(text.append('\n')));
    }
    String body =
        // A program's output is logged line by line, so any line break in it is escaped too.
        source.endsWith(".output")
            ? visible(text.toString())
            : text.toString().lines().map(LogLine::visible).collect(joining("\n    "));
    return "%s %-5s %s: %s".formatted(TIME.format(time), level, visible(source), body);
  }

  private static String visible(String line) {
    return Text.prose(line.replace("\t", "    "));
  }
}

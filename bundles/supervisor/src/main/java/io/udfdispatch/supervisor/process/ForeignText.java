package io.udfdispatch.supervisor.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.udfdispatch.api.Command;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Gets text to a process that the JVM's locale cannot spell. With no locale, as in most containers,
 * the JDK turns each accent of a command into a question mark. Such a command goes through a shell
 * instead, as ASCII escapes that the shell decodes to UTF-8 and never interprets.
 */
final class ForeignText {
  /** Takes the number of variables, the variables, then the words. The x keeps final newlines. */
  private static final String DECODER =
      """
      udf_left=$1; shift
      for udf_word do
        shift; udf_word=$(printf %bx "$udf_word"); udf_word=${udf_word%x}
        if [ $((udf_left -= 1)) -ge 0 ]; then export "$udf_word"; else set -- "$@" "$udf_word"; fi
      done
      exec "$@"
      """;

  private ForeignText() {}

  static boolean isSpellable(String text) {
    // Which of the two the JDK uses depends on its version.
    return Stream.of(
            Charset.defaultCharset(),
            Charset.forName(System.getProperty("sun.jnu.encoding", "UTF-8")))
        .allMatch(charset -> charset.newEncoder().canEncode(text));
  }

  /** Returns the words that run the command with all its text, given its own variables. */
  static List<String> words(Command command) {
    List<String> variables =
        command.environment().entrySet().stream()
            .filter(variable -> !isSpellable(variable.getValue()))
            .map(ForeignText::assignment)
            .toList();
    if (variables.isEmpty() && command.words().stream().allMatch(ForeignText::isSpellable)) {
      return command.words();
    }
    List<String> words = new ArrayList<>(List.of("/bin/sh", "-c", DECODER, "sh"));
    words.add(Integer.toString(variables.size()));
    Stream.concat(variables.stream(), command.words().stream())
        .map(ForeignText::escape)
        .forEach(words::add);
    return words;
  }

  private static String assignment(Map.Entry<String, String> variable) {
    return variable.getKey() + "=" + variable.getValue();
  }

  private static String escape(String text) {
    StringBuilder escaped = new StringBuilder();
    for (byte next : text.getBytes(UTF_8)) {
      if (next < 0 || next == '\\') {
        escaped.append("\\0").append(Integer.toOctalString(Byte.toUnsignedInt(next)));
      } else {
        escaped.append((char) next);
      }
    }
    return escaped.toString();
  }
}

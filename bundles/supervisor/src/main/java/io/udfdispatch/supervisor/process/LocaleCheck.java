package io.udfdispatch.supervisor.process;

import io.udfdispatch.api.Command;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.Map;

/**
 * Refuses a command that this JVM cannot pass on unchanged. With no locale, as in most containers,
 * the JDK would turn each accent into a question mark.
 */
final class LocaleCheck {
  /** The encoding that the JDK uses for a new process. It changed with Java 18. */
  private static final Charset ENCODING =
      Runtime.version().feature() < 18
          ? Charset.defaultCharset()
          : Charset.forName(System.getProperty("sun.jnu.encoding"));

  private LocaleCheck() {}

  /** The message quotes no argument and no value, since either may be a secret. */
  static void check(Command command) throws IOException {
    for (String word : command.words()) {
      check(word, "its command");
    }
    for (Map.Entry<String, String> variable : command.environment().entrySet()) {
      check(variable.getKey() + variable.getValue(), "its variable " + variable.getKey());
    }
  }

  private static void check(String text, String where) throws IOException {
    if (!ENCODING.newEncoder().canEncode(text)) {
      throw new IOException(
          "%s has a character that the host's encoding, %s, lacks. Start the host with LC_ALL=C.UTF-8, or another UTF-8 locale."
              .formatted(where, ENCODING));
    }
  }
}

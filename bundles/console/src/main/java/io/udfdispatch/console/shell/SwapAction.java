package io.udfdispatch.console.shell;

import io.udfdispatch.console.swap.Swaps;
import io.udfdispatch.support.shell.Arguments;
import io.udfdispatch.support.shell.Manual;
import java.time.Duration;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.felix.service.command.Descriptor;

/** {@code udf:swap}. */
record SwapAction(Swaps swaps) implements Action {
  private static final String SUMMARY =
      "Replaces a dispatcher's bundle with another version, side by side.";
  private static final String SYNTAX = "JAR [--wait SECONDS]";

  private static final String WAIT = "--wait";

  @Descriptor(SUMMARY)
  public void swap(@Descriptor(SYNTAX + Manual.MORE) String... words) {
    invoke(words);
  }

  @Override
  public Manual manual() {
    return new Manual(
        "swap",
        SUMMARY,
        SYNTAX,
        Set.of(WAIT + "="),
        """
        Starts the new version beside the old, checks it, waits for the old one's
        sessions, and uninstalls the old one. If the new one fails, it is removed and
        the old one serves on. To go back, give it a jar with a lower version.

          --wait SECONDS   the longest wait; 300 by default. Sessions that are left
                           then get drainTimeMillis more, and are cancelled with a
                           retryable error.

        An interrupt ends the wait and leaves both installed. The same command takes
        it up again.
        """);
  }

  @Override
  public void run(Arguments arguments, Consumer<String> out) {
    long seconds = arguments.value(WAIT).map(text -> arguments.number(WAIT, text)).orElse(300L);
    swaps.run(HostFiles.regular(arguments.operands(1, 1).get(0)), Duration.ofSeconds(seconds), out);
  }
}

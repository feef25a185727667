package io.udfdispatch.console.shell;

import io.udfdispatch.console.page.PageAddress;
import io.udfdispatch.support.shell.Arguments;
import io.udfdispatch.support.shell.Manual;
import io.udfdispatch.support.shell.RefusedException;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.felix.service.command.Descriptor;

/** {@code udf:page}. */
record PageAction(PageAddress address) implements Action {
  private static final String SUMMARY = "Shows the status page's address, with its token.";
  private static final String SYNTAX = "";
  private static final String NO_PORT =
      "The console listens on no port. See udf:settings consolePort.";

  @Descriptor(SUMMARY)
  public void page(@Descriptor(SYNTAX + Manual.MORE) String... words) {
    invoke(words);
  }

  @Override
  public Manual manual() {
    return new Manual(
        "page",
        SUMMARY,
        SYNTAX,
        Set.of(),
        """
        Whoever has this address can read every scope's errors and output. The token
        changes when the console's bundle restarts.
        """);
  }

  @Override
  public void run(Arguments arguments, Consumer<String> out) {
    arguments.operands(0, 0);
    out.accept(address.get().orElseThrow(() -> new RefusedException(NO_PORT)));
  }
}

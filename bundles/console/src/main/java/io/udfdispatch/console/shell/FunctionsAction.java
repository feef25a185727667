package io.udfdispatch.console.shell;

import io.udfdispatch.console.metrics.Metrics;
import io.udfdispatch.support.shell.Arguments;
import io.udfdispatch.support.shell.Manual;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.felix.service.command.Descriptor;

/** {@code udf:functions}. */
record FunctionsAction(Metrics metrics) implements Action {
  private static final String SUMMARY = "Lists the functions that handles have called.";

  @Descriptor(SUMMARY)
  public void functions(@Descriptor(Manual.MORE) String... words) {
    invoke(words);
  }

  @Override
  public Manual manual() {
    return new Manual(
        "functions",
        SUMMARY,
        "",
        Set.of(),
        """
        The counts are since the console started. MEDIAN and 99TH are the times that
        calls took in the last few minutes, with any wait for a worker.
        """);
  }

  @Override
  public void run(Arguments arguments, Consumer<String> out) {
    var unused = arguments.operands(0, 0);
    out.accept(metrics.functions().renderOr("No handle has made a call."));
  }
}

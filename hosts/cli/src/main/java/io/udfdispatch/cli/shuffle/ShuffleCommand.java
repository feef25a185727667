package io.udfdispatch.cli.shuffle;

import java.io.PrintWriter;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** {@code udf shuffle}, which only groups its subcommands. */
@Command(name = "shuffle", description = "Serves or finalizes Spark's push-based shuffle.")
public final class ShuffleCommand {
  private ShuffleCommand() {}

  public static CommandLine withSubcommands(PrintWriter out) {
    return new CommandLine(new ShuffleCommand())
        .addSubcommand(new ServeCommand())
        .addSubcommand(new FinalizeCommand(out))
        .addSubcommand(new RemoveCommand(out));
  }
}

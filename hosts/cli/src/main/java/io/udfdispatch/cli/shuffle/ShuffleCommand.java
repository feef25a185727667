package io.udfdispatch.cli.shuffle;

import picocli.CommandLine.Command;

/** {@code udf shuffle}, which only groups its subcommands. */
@Command(
    name = "shuffle",
    description = "Serves or finalizes Spark's push-based shuffle.",
    subcommands = {ServeCommand.class, FinalizeCommand.class, RemoveCommand.class})
public final class ShuffleCommand {}

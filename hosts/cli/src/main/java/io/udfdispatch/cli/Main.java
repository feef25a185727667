package io.udfdispatch.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.udfdispatch.cli.check.CheckCommand;
import io.udfdispatch.cli.container.ContainerCommand;
import io.udfdispatch.cli.dispatchers.DispatchersCommand;
import io.udfdispatch.cli.failure.Failure;
import io.udfdispatch.cli.failure.Interruption;
import io.udfdispatch.cli.run.RunCommand;
import io.udfdispatch.cli.shuffle.ShuffleCommand;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The entry point: parses the arguments, runs a command, and reports its failure. */
@Command(
    name = "udf",
    description = "Runs a function on a table, in a supervised worker process.",
    versionProvider = Main.Version.class,
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {"0:done", "1:the function or the worker failed", "2:wrong usage or bad input"})
public final class Main {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Shows this help.")
  boolean help;

  @Option(names = "--version", versionHelp = true, description = "Shows the version.")
  boolean version;

  /** The jar's manifest has it. */
  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"udf " + Main.class.getPackage().getImplementationVersion()};
    }
  }

  private Main() {}

  public static void main(String[] arguments) {
    System.setErr(new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8));
    PrintWriter out = new PrintWriter(System.out, true, UTF_8);
    int exitCode;
    try (Interruption interruption = Interruption.watch()) {
      exitCode =
          new CommandLine(new Main())
              .addSubcommand(new RunCommand(interruption, out))
              .addSubcommand(new CheckCommand(out))
              .addSubcommand(new DispatchersCommand(out))
              .addSubcommand(new ContainerCommand())
              .addSubcommand(ShuffleCommand.withSubcommands(out))
              .setExpandAtFiles(false)
              .setOut(out)
              .setParameterExceptionHandler((failure, given) -> reportUsage(failure))
              .setExecutionExceptionHandler(
                  (failure, command, parsed) ->
                      interruption.happened() ? Failure.FAILED : Failure.of(failure).report())
              .execute(arguments);
      if (interruption.happened()) {
        // The JVM is on its way out already, with the signal's own exit code.
        return;
      }
    } catch (OutOfMemoryError | LinkageError failure) {
      exitCode = Failure.of(failure).report();
    }
    System.exit(exitCode);
  }

  private static int reportUsage(ParameterException failure) {
    List<String> similar =
        failure instanceof UnmatchedArgumentException unmatched
            ? unmatched.getSuggestions()
            : List.of();
    return Failure.usage(
            "%s%s\nSee '%s --help'."
                .formatted(
                    failure.getMessage(),
                    similar.isEmpty() ? "" : ". Did you mean " + String.join(" or ", similar) + "?",
                    failure.getCommandLine().getCommandSpec().qualifiedName()))
        .report();
  }
}

package io.udfdispatch.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.udfdispatch.cli.check.CheckCommand;
import io.udfdispatch.cli.container.ContainerCommand;
import io.udfdispatch.cli.dispatchers.DispatchersCommand;
import io.udfdispatch.cli.failure.Failure;
import io.udfdispatch.cli.failure.Interruption;
import io.udfdispatch.cli.run.RunCommand;
import io.udfdispatch.cli.shuffle.ShuffleCommand;
import io.udfdispatch.support.Causes;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;
import org.slf4j.LoggerFactory;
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

  /** Reads the version from the jar's manifest. */
  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"udf " + Main.class.getPackage().getImplementationVersion()};
    }
  }

  private Main() {}

  public static void main(String[] arguments) {
    System.setOut(new PrintStream(new FileOutputStream(FileDescriptor.out), true, UTF_8));
    System.setErr(new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8));
    Interruption interruption = Interruption.watch();
    int exitCode;
    try (interruption) {
      exitCode = run(interruption, arguments);
    }
    // After a signal the JVM is exiting already, with the signal's own exit code.
    if (!interruption.happened()) {
      System.exit(exitCode);
    }
  }

  /** Runs a command in this JVM, and returns its exit code. */
  static int run(Interruption interruption, String... arguments) {
    // SLF4J complains on stderr if a second thread uses it while the first is setting it up.
    LoggerFactory.getILoggerFactory();
    try {
      return new CommandLine(new Main())
          .addSubcommand(new RunCommand(interruption))
          .addSubcommand(new CheckCommand())
          .addSubcommand(new DispatchersCommand())
          .addSubcommand(new ContainerCommand())
          .addSubcommand(new ShuffleCommand())
          .registerConverter(Duration.class, new TimeoutConverter())
          .setExpandAtFiles(false)
          .setParameterExceptionHandler((failure, given) -> reportUsage(failure))
          .setExecutionExceptionHandler(
              (failure, command, parsed) ->
                  interruption.happened()
                      ? Failure.FAILED
                      : Failure.of(Causes.ofFuture(failure)).report())
          .execute(arguments);
    } catch (OutOfMemoryError | LinkageError failure) {
      return Failure.of(failure).report();
    }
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

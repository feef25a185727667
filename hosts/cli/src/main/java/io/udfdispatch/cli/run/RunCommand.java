package io.udfdispatch.cli.run;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.api.Udf;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.arrow.call.ArrowCall;
import io.udfdispatch.cli.failure.Failure;
import io.udfdispatch.cli.failure.Interruption;
import io.udfdispatch.cli.function.FunctionOptions;
import io.udfdispatch.cli.log.ProgressBar;
import io.udfdispatch.cli.platform.BundleOptions;
import io.udfdispatch.cli.platform.Installation;
import io.udfdispatch.setup.OwnWorkers;
import io.udfdispatch.tables.input.InputOptions;
import io.udfdispatch.tables.input.TableInput;
import io.udfdispatch.tables.output.FileOutput;
import io.udfdispatch.tables.output.Output;
import io.udfdispatch.tables.output.StandardOutput;
import io.udfdispatch.validation.Addition;
import io.udfdispatch.validation.WorkerKeys;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code udf run}. */
@Command(
    name = "run",
    description = "Runs a function on a table.",
    sortOptions = false,
    customSynopsis = {
      "udf run FUNCTION --input FILE [--output FILE] [OPTIONS]",
      "       udf run --spec FILE --payload FILE --payload-format TAG",
      "               [--returns COLUMNS] --input FILE [--output FILE] [OPTIONS]"
    },
    footer =
        "%nThe extension gives a table's format: .csv .tsv .jsonl .ndjson .json .parquet .arrow .feather .arrows. Text may also end in .gz or .zst.")
public final class RunCommand implements Runnable {
  private static final int DEFAULT_BATCH_ROWS = 8192;
  private static final int MAX_BATCH_ROWS = 1_000_000;
  private static final int MAX_PARALLEL = 64;
  private static final Duration LONGEST_DEBUGGING = Duration.ofDays(1);

  /** Set by the launcher when stdout is a terminal, which Java 17 cannot tell. */
  private static final String TERMINAL_WIDTH = "udf.terminal.width";

  @Mixin InputOptions input = new InputOptions();

  @Option(
      names = "--output",
      paramLabel = "FILE",
      description = "Where the result goes. Default: CSV on stdout, or a preview on a terminal.")
  @Nullable Path output;

  @Mixin FunctionOptions function = new FunctionOptions();

  @Option(
      names = "--returns",
      paramLabel = "COLUMNS",
      description = "The result's columns: input, or such as 'a bigint, b varchar'.")
  @Nullable String returns;

  @Option(
      names = "--parallel",
      paramLabel = "N",
      description = "Gives each of N workers a part of the table. The rows keep their order.")
  int parallel = 1;

  @Option(
      names = "--batch-rows",
      paramLabel = "N",
      description = "The most rows in a batch. Default: " + DEFAULT_BATCH_ROWS + ".")
  int batchRows = DEFAULT_BATCH_ROWS;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "Fails once the worker makes no progress for this long, such as 5s.")
  @Nullable Duration timeout;

  @Mixin CallOptions calls = new CallOptions();

  @Mixin WorkerOptions limits = new WorkerOptions();

  @Mixin BundleOptions bundles = new BundleOptions();

  private final Interruption interruption;

  public RunCommand(Interruption interruption) {
    this.interruption = interruption;
  }

  @Override
  public void run() {
    if (batchRows < 1 || batchRows > MAX_BATCH_ROWS) {
      throw Failure.usage("--batch-rows must be from 1 to 1,000,000, not " + batchRows + ".");
    }
    if (parallel < 1 || parallel > MAX_PARALLEL) {
      throw Failure.usage(
          "--parallel must be from 1 to " + MAX_PARALLEL + ", not " + parallel + ".");
    }
    Udf.Builder udf = function.function().timeZone("UTC");
    calls.check(parallel, function.isLocalPython());
    calls.applyTo(udf);
    if (calls.debug && input.readsStdin()) {
      throw Failure.usage("--debug takes its commands from stdin. Give the table as a file.");
    }
    // A person at the debugger may take any time.
    if (calls.debug || timeout != null) {
      udf.progressTimeout(calls.debug ? LONGEST_DEBUGGING : requireNonNull(timeout));
    }
    // Another worker would call the function, and the debugger follows one session.
    boolean preloads = function.runsOnOurWorker() && !calls.debug;
    Optional<Summary> summary;
    try (DebugTerminal debugger = calls.debug ? DebugTerminal.open() : null;
        StartingPlatform platform =
            new StartingPlatform(
                bundles, WorkerOptions.platformFor(parallel, preloads || calls.rejects != null));
        ProgressBar progress = new ProgressBar(calls.debug ? 0 : progressWidth())) {
      if (debugger != null) {
        udf.sessionConf(WorkerKeys.DEBUGGER, debugger.socket().toString());
      }
      summary = run(udf, preloads, platform, progress);
    }
    // The platform has closed, so no output of a worker can follow this.
    summary.map(Summary::describe).ifPresent(System.err::println);
  }

  /** No bar while CSV goes down a pipe, whose reader may be writing to the same terminal. */
  private int progressWidth() {
    boolean piped = output == null && Integer.getInteger(TERMINAL_WIDTH) == null;
    return piped ? 0 : ProgressBar.terminalWidth();
  }

  private Optional<Summary> run(
      Udf.Builder udf, boolean preloads, StartingPlatform starting, ProgressBar progress) {
    Installation.locateNativeLibraries();
    // Never closed: the process ends anyway, and a leak report would hide the real failure.
    BufferAllocator allocator = new RootAllocator();
    try (Output target = openOutput(allocator);
        Rejects rejects =
            calls.rejects == null
                ? null
                : new Rejects(calls.rejects, calls.rejectLimit(), allocator);
        ProfileFile profile = calls.profile == null ? null : new ProfileFile(calls.profile)) {
      interruption.asLastResort(target::close);
      Udf bare = udf.build();
      try (Ready ready =
          Ready.prepare(
              () -> sessions(starting, bare, preloads),
              () -> openInput(allocator),
              input.readsStdin())) {
        TableInput table = ready.table();
        Sessions sessions = ready.sessions();
        checkReplacesNothing("--rejects", calls.rejects, table);
        checkReplacesNothing("--profile", calls.profile, table);
        Set<Addition> additions = calls.additions(output != null && table.reads(output));
        ArrowCall call =
            new ArrowCall(
                udf,
                table.schema(),
                declaredColumns(table),
                additions,
                new DataErrors(returns != null));
        TableRun run = new TableRun(sessions, call, table, batchRows, allocator, progress);
        if (calls.hasGroups()) {
          run.groupBy(calls.groupBy);
        }
        if (rejects != null) {
          run.rejectTo(rejects);
        }
        OptionalLong rows = run.run(target, parallel);
        if (profile != null) {
          sessions.finishData().ifPresent(profile::write);
        }
        return rows.stream()
            .mapToObj(
                count ->
                    new Summary(
                        count,
                        sessions.dispatchers(),
                        sessions.counts(),
                        calls.rejects,
                        rejects == null ? 0 : rejects.count()))
            .findFirst();
      }
    }
  }

  private Sessions sessions(StartingPlatform starting, Udf bare, boolean preloads) {
    WorkerSpecification worker = limits.applyTo(function.worker(bare, starting::get));
    // A bundle of the user's may be there to take or wrap what grpc-direct would get.
    if (function.takesAnyDispatcher() && !bundles.addsAny()) {
      worker =
          OwnWorkers.firstAccepted(OwnWorkers.onEachTransport(worker), starting.get().manager());
    }
    Sessions sessions = new Sessions(starting.get().manager(), worker, bare, calls);
    if (preloads) {
      sessions.preload(function.isPython());
    }
    return sessions;
  }

  private TableInput openInput(BufferAllocator allocator) {
    return TableInput.open(
        input,
        batchRows,
        calls.rejectLimit(),
        allocator,
        note -> System.err.println("udf: note: " + note));
  }

  private void checkReplacesNothing(String flag, @Nullable Path file, TableInput table) {
    if (file != null
        && (table.reads(file)
            || (output != null
                && output
                    .toAbsolutePath()
                    .normalize()
                    .equals(file.toAbsolutePath().normalize())))) {
      throw Failure.usage(flag + " would replace the input or the output. Name another file.");
    }
  }

  private Output openOutput(BufferAllocator allocator) {
    if (output != null) {
      return new FileOutput(output, allocator);
    }
    Integer width = Integer.getInteger(TERMINAL_WIDTH);
    return width == null
        ? new StandardOutput(allocator)
        : new Preview(line -> ProgressBar.above(() -> System.out.println(line)), width, allocator);
  }

  private @Nullable Schema declaredColumns(TableInput table) {
    if (returns == null) {
      return null;
    }
    Schema listed = returns.equals("input") ? table.schema() : ColumnList.parse(returns);
    return calls.keep
        ? new Schema(
            Stream.concat(table.schema().getFields().stream(), listed.getFields().stream())
                .toList(),
            table.schema().getCustomMetadata())
        : listed;
  }
}

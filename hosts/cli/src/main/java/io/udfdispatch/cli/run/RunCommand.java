package io.udfdispatch.cli.run;

import io.udfdispatch.api.DispatcherInfo;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.arrow.call.ArrowCall;
import io.udfdispatch.cli.failure.Failure;
import io.udfdispatch.cli.failure.Interruption;
import io.udfdispatch.cli.function.FunctionOptions;
import io.udfdispatch.cli.log.ProgressBar;
import io.udfdispatch.cli.platform.BundleOptions;
import io.udfdispatch.cli.platform.Installation;
import io.udfdispatch.embedded.Platform;
import io.udfdispatch.support.Words;
import io.udfdispatch.tables.Batches;
import io.udfdispatch.tables.InputOptions;
import io.udfdispatch.tables.Output;
import io.udfdispatch.tables.Tables;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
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
    footer = "%nThe extension gives a table's format: .csv .tsv .jsonl .parquet .arrow .arrows")
public final class RunCommand implements Runnable {
  private static final int DEFAULT_BATCH_ROWS = 8192;
  private static final int MAX_BATCH_ROWS = 1_000_000;
  private static final int MAX_PARALLEL = 64;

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
    if (timeout != null) {
      udf.progressTimeout(timeout);
    }
    Optional<TableRun.Summary> summary;
    try (StartingPlatform platform =
            new StartingPlatform(bundles, WorkerOptions.platformFor(parallel));
        ProgressBar progress = new ProgressBar(progressWidth())) {
      summary = run(udf, platform, progress);
    }
    // The platform has closed, so no output of a worker can follow this.
    summary.map(RunCommand::describe).ifPresent(System.err::println);
  }

  /** No bar while CSV goes down a pipe, whose reader may be writing to the same terminal. */
  private int progressWidth() {
    boolean piped = output == null && Integer.getInteger(TERMINAL_WIDTH) == null;
    return piped ? 0 : ProgressBar.terminalWidth();
  }

  private Optional<TableRun.Summary> run(
      Udf.Builder udf, StartingPlatform starting, ProgressBar progress) {
    Installation.locateNativeLibraries();
    // Never closed: the process ends anyway, and a leak report would hide the real failure.
    BufferAllocator allocator = new RootAllocator();
    try (Tables tables = new Tables(allocator, note -> System.err.println("udf: note: " + note));
        Output target = openOutput(tables)) {
      interruption.cancelWith(tables::cancel);
      interruption.asLastResort(target::close);
      try (Batches table = tables.read(input, batchRows)) {
        Schema declared = declaredColumns(tables, table);
        ArrowCall call =
            new ArrowCall(udf, table.schema(), declared, new DataErrors(returns != null));
        WorkerSpecification worker = limits.applyTo(function.worker(starting::get));
        Platform platform = starting.get();
        target.prepare();
        Supplier<WorkerSession> sessions =
            () -> platform.manager().open(worker, WorkerScope.DEFAULT, call.udf());
        return new TableRun(sessions, call, batchRows, allocator, progress)
            .run(table, target, parallel);
      }
    }
  }

  private Output openOutput(Tables tables) {
    if (output != null) {
      return tables.toFile(output);
    }
    Integer width = Integer.getInteger(TERMINAL_WIDTH);
    return width == null
        ? tables.toStandardOutput()
        : tables.toPreview(line -> ProgressBar.above(() -> System.out.println(line)), width);
  }

  private @Nullable Schema declaredColumns(Tables tables, Batches table) {
    if (returns == null) {
      return null;
    }
    return returns.equals("input") ? table.schema() : tables.parseColumns(returns);
  }

  private static String describe(TableRun.Summary summary) {
    DispatcherInfo dispatcher = summary.dispatcher();
    return String.format(
        Locale.ROOT,
        "%s in %.1f s%s through %s%s",
        Words.count(summary.rows(), "row"),
        ManagementFactory.getRuntimeMXBean().getUptime() / 1000.0,
        summary.workers() == 1 ? "" : " on " + summary.workers() + " workers",
        dispatcher.factory().name(),
        dispatcher.description().isEmpty() ? "" : " (" + dispatcher.description() + ")");
  }
}

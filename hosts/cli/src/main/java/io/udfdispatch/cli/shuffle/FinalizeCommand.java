package io.udfdispatch.cli.shuffle;

import io.udfdispatch.cli.failure.Failure;
import io.udfdispatch.shuffle.MergeReport;
import io.udfdispatch.shuffle.MergeRound;
import io.udfdispatch.shuffle.ShuffleMerge;
import io.udfdispatch.shuffle.coordinator.Coordinator;
import io.udfdispatch.shuffle.coordinator.ReportText;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code udf shuffle finalize}. */
@Command(
    name = "finalize",
    description =
        "Finalizes a shuffle's merge, and shows what each service merged."
            + " The services then take no more pushes for it.",
    sortOptions = false,
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {"0:every service answered", "1:a service failed", "2:wrong usage"})
final class FinalizeCommand implements Callable<Integer> {
  @Mixin ShuffleOptions target = new ShuffleOptions();

  @Option(names = "--shuffle", required = true, paramLabel = "N", description = "The shuffle's id.")
  int shuffle;

  @Option(names = "--merge", paramLabel = "N", description = "The merge's id. Default: 0.")
  int merge;

  @Option(
      names = "--attempt",
      paramLabel = "N",
      description = "The application's attempt. Default: none.")
  int attempt = ShuffleMerge.NO_ATTEMPT;

  @Option(
      names = "--maps",
      paramLabel = "N",
      description = "How many maps the shuffle has, to show the unmerged ones.")
  int maps = Coordinator.ANY_MAPS;

  @Option(names = "--json", description = "Prints one JSON object, in place of a table.")
  boolean json;

  @Override
  public Integer call() throws IOException {
    MergeReport report;
    try (Coordinator coordinator = new Coordinator()) {
      MergeRound round = begin(coordinator);
      round.finalizeNow();
      // The round's deadline bounds this.
      report = round.report().join();
    }
    if (json) {
      ReportJson.print(report, maps, System.out);
    } else {
      System.out.println(ReportText.table(report, maps));
    }
    Optional<String> failures = ReportText.problems(report, maps);
    if (failures.isPresent()) {
      throw Failure.ofExecution(failures.get());
    }
    return 0;
  }

  private MergeRound begin(Coordinator coordinator) {
    if (maps < 0) {
      throw Failure.usage("--maps cannot be negative.");
    }
    try {
      return coordinator.begin(
          new ShuffleMerge(target.application, attempt, shuffle, merge),
          target.mergers(),
          Coordinator.ANY_MAPS,
          target.mergeOptions());
    } catch (IllegalArgumentException e) {
      throw Failure.usage(e);
    }
  }
}

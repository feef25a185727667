package io.udfdispatch.shuffle.coordinator;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.shuffle.MergeOptions;
import io.udfdispatch.shuffle.MergeReport;
import io.udfdispatch.shuffle.MergeRound;
import io.udfdispatch.shuffle.Merger;
import io.udfdispatch.shuffle.ShuffleCoordinator;
import io.udfdispatch.shuffle.ShuffleMerge;
import io.udfdispatch.support.shell.Arguments;
import io.udfdispatch.support.shell.Manual;
import io.udfdispatch.support.shell.RefusedException;
import io.udfdispatch.support.shell.ShellCommand;
import io.udfdispatch.textfiles.SecretFile;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import org.apache.felix.service.command.Descriptor;

/** {@code shuffle:finalize}. */
public record FinalizeCommand(ShuffleCoordinator coordinator) implements ShellCommand {
  private static final String SUMMARY =
      "Finalizes a shuffle's merge, and shows what each service merged.";
  private static final String SYNTAX = "HOST:PORT... --app ID --shuffle N [OPTIONS]";

  @Descriptor(SUMMARY)
  public void finalize(@Descriptor(SYNTAX + Manual.MORE) String... words) {
    invoke(words);
  }

  @Override
  public Manual manual() {
    return new Manual(
        "shuffle",
        "finalize",
        SUMMARY,
        SYNTAX,
        Set.of(
            "--app=",
            "--shuffle=",
            "--merge=",
            "--attempt=",
            "--maps=",
            "--seconds=",
            "--secret-file="),
        """
        --merge N           The merge id. Default: 0.
        --attempt N         The application's attempt. Default: none.
        --maps N            How many maps there are, to show the unmerged ones.
        --seconds N         The deadline of all services. Default: 10.
        --secret-file FILE  Holds the secret of Spark's authentication.

        A service takes no more pushes for a merge that it has finalized.
        """);
  }

  @Override
  public void run(Arguments arguments, Consumer<String> out) {
    int maps = number(arguments, "--maps").orElse(Coordinator.ANY_MAPS);
    MergeRound round = begin(arguments);
    round.finalizeNow();
    try {
      MergeReport report = round.report().get();
      out.accept(ReportText.table(report, maps));
      Optional<String> failures = ReportText.problems(report, maps);
      if (failures.isPresent()) {
        throw new RefusedException(failures.get());
      }
    } catch (ExecutionException e) {
      throw new RefusedException(String.valueOf(requireNonNull(e.getCause()).getMessage()));
    } catch (InterruptedException e) {
      round.cancel();
      Thread.currentThread().interrupt();
      throw new RefusedException("Interrupted. The services may have finalized all the same.");
    }
  }

  private MergeRound begin(Arguments arguments) {
    try {
      List<Merger> mergers =
          arguments.operands(1, Integer.MAX_VALUE).stream().map(Merger::parse).toList();
      ShuffleMerge merge =
          new ShuffleMerge(
              arguments.value("--app").orElseThrow(() -> arguments.misuse("--app is missing.")),
              number(arguments, "--attempt").orElse(ShuffleMerge.NO_ATTEMPT),
              number(arguments, "--shuffle")
                  .orElseThrow(() -> arguments.misuse("--shuffle is missing.")),
              number(arguments, "--merge").orElse(0));
      MergeOptions.Builder options = MergeOptions.builder();
      number(arguments, "--seconds").map(Duration::ofSeconds).ifPresent(options::answerTime);
      Optional<String> secretFile = arguments.value("--secret-file");
      if (secretFile.isPresent()) {
        options.secret(SecretFile.read(Path.of(secretFile.get())));
      }
      return coordinator.begin(merge, mergers, Coordinator.ANY_MAPS, options.build());
    } catch (IllegalArgumentException | IOException e) {
      throw arguments.misuse(String.valueOf(e.getMessage()));
    }
  }

  private static Optional<Integer> number(Arguments arguments, String option) {
    Optional<Long> number = arguments.value(option).map(text -> arguments.number(option, text));
    if (number.orElse(0L) > Integer.MAX_VALUE) {
      throw arguments.misuse(option + " is too large.");
    }
    return number.map(Long::intValue);
  }
}

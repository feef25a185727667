package io.udfdispatch.cli.shuffle;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.udfdispatch.shuffle.MergeException;
import io.udfdispatch.shuffle.MergeReport;
import io.udfdispatch.shuffle.MergeStatus;
import io.udfdispatch.shuffle.ShuffleMerge;
import io.udfdispatch.shuffle.coordinator.Coordinator;
import java.io.IOException;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What {@code udf shuffle finalize --json} prints. The components' names are the JSON keys. */
record ReportJson(
    String app, int attempt, int shuffle, int merge, List<Answer> answers, List<Failed> failures) {
  record Answer(String service, List<Status> statuses) {}

  record Failed(String service, MergeException.Kind kind, @Nullable String message) {}

  /** The maps are iterators, since a large shuffle has too many to hold in lists. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  record Status(
      int reducer, long bytes, Iterator<Integer> maps, @Nullable Iterator<Integer> unmerged) {}

  /** Prints one line. If the number of maps is known, each status also lists the unmerged ones. */
  static void print(MergeReport report, int maps, PrintStream out) throws IOException {
    List<Answer> answers = new ArrayList<>();
    report
        .answers()
        .forEach(
            (merger, statuses) ->
                answers.add(
                    new Answer(
                        merger.toString(),
                        statuses.stream().map(each -> status(each, maps)).toList())));
    List<Failed> failures = new ArrayList<>();
    report
        .failures()
        .forEach(
            (merger, e) -> failures.add(new Failed(merger.toString(), e.kind(), e.getMessage())));
    ShuffleMerge id = report.merge();
    new ObjectMapper()
        .disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET)
        .writeValue(
            out,
            new ReportJson(
                id.appId(), id.attemptId(), id.shuffleId(), id.mergeId(), answers, failures));
    out.println();
  }

  private static Status status(MergeStatus status, int maps) {
    IntStream unmerged = IntStream.range(0, maps).filter(map -> !status.maps().contains(map));
    return new Status(
        status.reduceId(),
        status.bytes(),
        status.maps().stream().iterator(),
        maps == Coordinator.ANY_MAPS ? null : unmerged.iterator());
  }
}

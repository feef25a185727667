package io.udfdispatch.cli.run;

import static java.util.Objects.requireNonNullElse;

import io.udfdispatch.api.Udf;
import io.udfdispatch.cli.failure.Failure;
import io.udfdispatch.validation.Addition;
import io.udfdispatch.validation.WorkerKeys;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * The arguments that say how a function is called. docs/workers.md has what a worker gets of them.
 */
final class CallOptions {
  private static final long DEFAULT_MAX_REJECTS = 1000;

  @Option(
      names = "--param",
      paramLabel = "NAME=VALUE",
      description = "An argument of the constructor or the function. May be repeated.")
  List<String> parameters = new ArrayList<>();

  @Option(
      names = "--bind",
      paramLabel = "PARAMETER=COLUMN",
      description = "Gives a parameter a column of another name. May be repeated.")
  List<String> bindings = new ArrayList<>();

  @Option(names = "--keep-input", description = "Puts a column result beside the input's columns.")
  boolean keep;

  @Option(
      names = "--group-by",
      paramLabel = "COLUMN",
      split = ",",
      description = "Calls the function once for each group.")
  List<String> groupBy = new ArrayList<>();

  @Option(names = "--whole-table", description = "Calls the function once, with all rows.")
  boolean wholeTable;

  @Option(
      names = "--rejects",
      paramLabel = "FILE",
      description = "Rows that fail go here with their reasons, and the run goes on.")
  @Nullable Path rejects;

  @Option(
      names = "--max-rejects",
      paramLabel = "N",
      description = "Fails the run beyond this many. Default: " + DEFAULT_MAX_REJECTS + ".")
  @Nullable Long maxRejects;

  @Option(
      names = "--debug",
      description = "Starts Python's debugger at breakpoint() and at an error.")
  boolean debug;

  @Option(
      names = "--profile",
      paramLabel = "FILE",
      description = "Writes a pstats file of a Python function.")
  @Nullable Path profile;

  boolean hasGroups() {
    return wholeTable || !groupBy.isEmpty();
  }

  /** The most rows that may be rejected. */
  long rejectLimit() {
    return rejects == null ? 0 : requireNonNullElse(maxRejects, DEFAULT_MAX_REJECTS);
  }

  /** Refuses flags that contradict each other. */
  void check(int parallel, boolean isLocalPython) {
    refuseIf(wholeTable && !groupBy.isEmpty(), "Give either --group-by or --whole-table.");
    refuseIf(wholeTable && parallel > 1, "--whole-table makes one call. Leave out --parallel.");
    refuseIf(maxRejects != null && rejects == null, "--max-rejects needs --rejects FILE.");
    refuseIf(rejectLimit() < 0, "--max-rejects must be 0 or more.");
    refuseIf(
        rejects != null && hasGroups(),
        "--rejects finds a row by calling the function on fewer rows, which would change a group. Leave it out, and catch the error in the function.");
    refuseIf(
        (debug || profile != null) && !isLocalPython,
        "--debug and --profile are for f.py:name on a local worker, outside the sandbox.");
    refuseIf(
        (debug || profile != null) && (parallel > 1 || rejects != null),
        "--debug and --profile follow one session. Leave out --parallel and --rejects.");
  }

  void applyTo(Udf.Builder udf) {
    pairs("--param", parameters)
        .forEach((name, value) -> udf.sessionConf(WorkerKeys.PARAMETER + name, value));
    pairs("--bind", bindings)
        .forEach((name, column) -> udf.sessionConf(WorkerKeys.BINDING + name, column));
    for (int index = 0; index < groupBy.size(); index++) {
      udf.sessionConf(WorkerKeys.GROUP_BY + index, groupBy.get(index));
    }
    if (rejects != null) {
      udf.sessionConf(WorkerKeys.REJECTS, "true");
    }
    if (profile != null) {
      udf.sessionConf(WorkerKeys.PROFILE, "true");
    }
  }

  /** What to offer the worker. */
  Set<Addition> additions(boolean replacesInput) {
    Set<Addition> additions =
        EnumSet.of(Addition.SCHEMA_CHANGES, hasGroups() ? Addition.GROUPS : Addition.RECEIPTS);
    additions.addAll(required().keySet());
    if (replacesInput) {
      additions.add(Addition.COLUMN_RESULT);
    }
    return additions;
  }

  /** Refuses a worker that would silently do something else than was asked. */
  void checkAccepted(Set<Addition> agreed) {
    required().forEach((addition, refusal) -> refuseIf(!agreed.contains(addition), refusal));
    refuseIf(
        agreed.contains(Addition.COLUMN_RESULT) && !keep,
        "The function gives one column, which would replace its own input. Add --keep-input to put it beside the input's columns, or name another --output.");
  }

  private Map<Addition, String> required() {
    Map<Addition, String> refusals = new EnumMap<>(Addition.class);
    if (!parameters.isEmpty()) {
      refusals.put(Addition.PARAMETERS, "This worker takes no parameters. Leave out --param.");
    }
    if (!bindings.isEmpty()) {
      refusals.put(
          Addition.BINDINGS, "--bind is for a Python function that takes columns. Leave it out.");
    }
    if (keep) {
      refusals.put(
          Addition.KEEP_INPUT,
          "--keep-input is for a Python function that gives one column. Leave it out.");
    }
    if (rejects != null) {
      refusals.put(
          Addition.RECEIPTS,
          "--rejects needs a function that answers each batch by itself. With an iterator or a StreamFunction, or on a worker without receipts, no row can be blamed. Leave the flag out.");
    }
    return refusals;
  }

  private static Map<String, String> pairs(String flag, List<String> words) {
    Map<String, String> pairs = new LinkedHashMap<>();
    for (String word : words) {
      String[] pair = word.split("=", 2);
      refuseIf(
          pair.length < 2 || pair[0].isEmpty(),
          "%s takes a name, an equals sign and a value, not '%s'.".formatted(flag, word));
      refuseIf(
          pairs.put(pair[0], pair[1]) != null, "%s gives '%s' twice.".formatted(flag, pair[0]));
    }
    return pairs;
  }

  private static void refuseIf(boolean isWrong, String message) {
    if (isWrong) {
      throw Failure.usage(message);
    }
  }
}

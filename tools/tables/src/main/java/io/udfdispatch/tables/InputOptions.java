package io.udfdispatch.tables;

import io.udfdispatch.tables.text.TextOptions;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The flags that say which table to read, and how. A picocli mixin. */
public final class InputOptions {
  @Option(
      names = "--input",
      required = true,
      paramLabel = "FILE",
      description = "The table, or - for stdin.")
  Path file = Path.of("");

  @Option(
      names = "--input-format",
      paramLabel = "FORMAT",
      description =
          "The input's format, such as jsonl. Default: its extension's, or csv for a pipe.")
  @Nullable String format;

  @Mixin TextOptions text = new TextOptions();

  @Option(
      names = "--cut-nanoseconds",
      description = "Reads Parquet's zoned nanoseconds as microseconds.")
  boolean cutNanoseconds;

  @Spec CommandSpec spec = CommandSpec.create();

  /** The table, as the user named it. */
  public Path file() {
    return file;
  }

  /** Refuses a flag that would do nothing, since the user expects it to have an effect. */
  void checkApplyTo(Format actual) {
    for (OptionSpec flag : spec.commandLine().getParseResult().matchedOptions()) {
      if (!applies(flag.longestName(), actual)) {
        throw new TableException(
            "%s does not apply to a %s file. Leave it out."
                .formatted(flag.longestName(), actual.extension()));
      }
    }
  }

  private static boolean applies(String flag, Format format) {
    return switch (flag) {
      case "--delimiter", "--no-quotes", "--header-row", "--skip-line", "--keep-all-rows" ->
          format.isDelimited();
      case "--encoding", "--decimal", "--date-order", "--null", "--type", "--all-text" ->
          format.isDelimited() || format == Format.JSONL;
      case "--cut-nanoseconds" -> format == Format.PARQUET;
      default -> true;
    };
  }
}

package io.udfdispatch.tables;

import io.udfdispatch.tables.text.TextOptions;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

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

  /** The table, as the user named it. */
  public Path file() {
    return file;
  }

  /** A flag that would do nothing is a misunderstanding, and so is refused. */
  void checkApplyTo(Format actual) {
    Optional<String> idle =
        switch (actual) {
          case CSV, TSV -> Optional.empty();
          case JSONL -> text.flagForDelimitedText();
          case PARQUET, ARROW, ARROWS -> text.flagForText();
        };
    if (cutNanoseconds && actual != Format.PARQUET) {
      idle = Optional.of("--cut-nanoseconds");
    }
    if (idle.isPresent()) {
      throw new TableException(
          "%s does not apply to a %s file. Leave it out."
              .formatted(idle.get(), actual.extension()));
    }
  }
}

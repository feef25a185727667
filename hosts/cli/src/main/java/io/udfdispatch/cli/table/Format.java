package io.udfdispatch.cli.table;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.Collectors;

/** The kinds of table file, which the extension tells apart. */
enum Format {
  CSV,
  TSV,
  JSONL,
  PARQUET,
  ARROW,
  ARROWS;

  static Format of(Path file) {
    String name = file.toString().toLowerCase(Locale.ROOT);
    for (Format format : values()) {
      if (name.endsWith(format.extension())) {
        return format;
      }
    }
    throw new TableException(
        "Cannot tell the format of %s. Its name must end in one of: %s"
            .formatted(
                file,
                Arrays.stream(values()).map(Format::extension).collect(Collectors.joining(" "))));
  }

  String extension() {
    return "." + name().toLowerCase(Locale.ROOT);
  }
}

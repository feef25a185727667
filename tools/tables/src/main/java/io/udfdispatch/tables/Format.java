package io.udfdispatch.tables;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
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
    return byExtension(file)
        .orElseThrow(
            () ->
                new TableException(
                    "Cannot tell the format of %s. Its name must end in one of: %s"
                        .formatted(file, extensions())));
  }

  static Optional<Format> byExtension(Path file) {
    String name = file.toString().toLowerCase(Locale.ROOT);
    return Arrays.stream(values()).filter(format -> name.endsWith(format.extension())).findFirst();
  }

  static Format named(String name) {
    return Arrays.stream(values())
        .filter(format -> format.name().equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(
            () ->
                new TableException(
                    "--input-format must be one of: " + extensions().replace(".", "")));
  }

  private static String extensions() {
    return Arrays.stream(values()).map(Format::extension).collect(Collectors.joining(" "));
  }

  boolean isDelimited() {
    return this == CSV || this == TSV;
  }

  boolean isArrow() {
    return this == ARROW || this == ARROWS;
  }

  /** The usual delimiter of CSV or TSV. */
  char delimiter() {
    return this == TSV ? '\t' : ',';
  }

  String extension() {
    return "." + name().toLowerCase(Locale.ROOT);
  }
}

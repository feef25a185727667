package io.udfdispatch.cli.table;

import java.nio.file.Path;
import picocli.CommandLine.Option;

/** The flags that say which table to read, and how. A picocli mixin. */
public final class InputOptions {
  @Option(names = "--input", required = true, paramLabel = "FILE", description = "The table.")
  Path file = Path.of("");

  /** The table, as the user named it. */
  public Path file() {
    return file;
  }
}

package io.udfdispatch.tables;

import io.udfdispatch.support.FileErrors;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A table file, which appears whole or not at all. */
final class FileOutput implements Output {
  private static final Logger LOG = LoggerFactory.getLogger(FileOutput.class);

  private final Path target;
  private final Format format;
  private final Converter converter;
  private final PendingFile pending;

  FileOutput(Path target, Format format, Converter converter) {
    this.target = target;
    this.format = format;
    this.converter = converter;
    try {
      pending = new PendingFile(target);
    } catch (IOException failure) {
      throw TableException.writing(target, FileErrors.describe(failure));
    }
  }

  @Override
  public void prepare() {
    if (!format.isArrow()) {
      Output.super.prepare();
    }
  }

  @Override
  public boolean write(Batches table) {
    if (!format.isArrow() && Converter.names(table).isEmpty()) {
      throw TableException.writing(
          target,
          "the result has no columns, which only an Arrow file can hold. If the function gave no batch, add --returns input or list its columns.");
    }
    try {
      switch (format) {
        case CSV, TSV -> {
          try (FileChannel file = create()) {
            new DelimitedWriter(file, format.delimiter()).write(converter, table);
          }
        }
        case ARROW, ARROWS -> {
          try (FileChannel file = create()) {
            new ArrowOutput(file, format).write(table);
          }
        }
        case JSONL -> converter.copy(table, pending.path(), format, "FORMAT json");
        case PARQUET ->
            converter.copy(
                table, pending.path(), format, "FORMAT parquet, ROW_GROUP_SIZE_BYTES '64MiB'");
      }
      pending.publish();
      return true;
    } catch (IOException failure) {
      throw TableException.writing(target, FileErrors.describe(failure));
    }
  }

  private FileChannel create() throws IOException {
    return FileChannel.open(
        pending.path(), StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
  }

  @Override
  public void close() {
    try {
      pending.close();
    } catch (IOException failure) {
      LOG.warn("Cannot remove {}: {}", pending.path(), FileErrors.describe(failure));
    }
  }
}

package io.udfdispatch.tables;

import io.udfdispatch.support.FileErrors;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Path;

/** CSV on stdout. */
final class StandardOutput implements Output {
  private final Converter converter;

  StandardOutput(Converter converter) {
    this.converter = converter;
  }

  @Override
  public boolean write(Batches table) {
    try {
      // Unlike System.out, a channel reports errors, and an interrupt ends a blocked write.
      new DelimitedWriter(new FileOutputStream(FileDescriptor.out).getChannel(), ',')
          .write(converter, table);
      return true;
    } catch (IOException failure) {
      // A pipe fails only when its reader has left. The error's own text varies with the locale.
      if (Source.isPipe(Path.of("/dev/fd/1"))) {
        return false;
      }
      throw TableException.writing("the output", FileErrors.describe(failure));
    }
  }
}

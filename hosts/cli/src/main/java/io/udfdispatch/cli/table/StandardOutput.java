package io.udfdispatch.cli.table;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** CSV on stdout. */
final class StandardOutput implements Output {
  private static final int FILE_TYPE_MASK = 0xF000;
  private static final int PIPE = 0x1000;
  private static final int SOCKET = 0xC000;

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
      if (isPipe()) {
        return false;
      }
      throw TableException.writing("the output", FileErrors.describe(failure));
    }
  }

  /** A pipe fails only when its reader has left. The error's own text varies with the locale. */
  private static boolean isPipe() {
    try {
      int type = (Integer) Files.getAttribute(Path.of("/dev/fd/1"), "unix:mode") & FILE_TYPE_MASK;
      return type == PIPE || type == SOCKET;
    } catch (IOException | UnsupportedOperationException unknown) {
      return false;
    }
  }
}

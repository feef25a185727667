package io.udfdispatch.tables;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.WritableByteChannel;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes CSV or TSV to a channel. DuckDB spells the values; its own writer would rename columns
 * that share a name, and could reach stdout only by opening, and so truncating, /dev/stdout.
 */
final class DelimitedWriter {
  private final OutputStream output;
  private final char delimiter;

  DelimitedWriter(WritableByteChannel channel, char delimiter) {
    output = new BufferedOutputStream(Channels.newOutputStream(channel), 1 << 16);
    this.delimiter = delimiter;
  }

  void write(Converter converter, Batches table) throws IOException {
    List<String> names = Converter.names(table);
    if (!names.isEmpty()) {
      writeRow(names.stream().map(name -> name.getBytes(UTF_8)).toArray(byte[][]::new));
    }
    converter.toText(table, this::writeRow);
    output.flush();
  }

  private void writeRow(byte[] @Nullable [] cells) throws IOException {
    for (int column = 0; column < cells.length; column++) {
      if (column > 0) {
        output.write(delimiter);
      }
      byte[] cell = cells[column];
      if (cell != null) {
        writeCell(cell);
      } else if (cells.length == 1) {
        // Most readers skip an empty line.
        writeCell(new byte[0]);
      }
    }
    output.write('\n');
  }

  private void writeCell(byte[] cell) throws IOException {
    if (!needsQuotes(cell)) {
      output.write(cell);
      return;
    }
    output.write('"');
    for (byte each : cell) {
      if (each == '"') {
        output.write('"');
      }
      output.write(each);
    }
    output.write('"');
  }

  private boolean needsQuotes(byte[] cell) {
    for (byte each : cell) {
      if (each == delimiter || each == '"' || each == '\n' || each == '\r') {
        return true;
      }
    }
    return cell.length == 0;
  }
}

package io.udfdispatch.tables.text;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.List;
import java.util.function.Consumer;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * What the first pass over a text file has found, and the reader for the second pass. An interrupt
 * ends either pass. The caller closes the file.
 */
public record TextTable(Schema schema, long rowCount, RowReader rows) {
  /** What a {@link RowReader} returns after the last row. */
  public static final long END = -1;

  /** Reads the rows in order. */
  public interface RowReader {
    /** Puts the next row into the schema's vectors, and returns roughly its size in bytes. */
    long read(List<FieldVector> vectors, int index) throws IOException;
  }

  /** Makes the first pass over a delimited file. */
  public static TextTable delimited(
      FileChannel file, char usualDelimiter, TextOptions options, Consumer<String> listener)
      throws IOException {
    try (Notes notes = new Notes(listener)) {
      TextFile text = Encoding.textOf(file, options.encoding, notes);
      return CsvTable.scan(text, usualDelimiter, options, notes);
    }
  }

  /** Makes the first pass over a file of one JSON object a line. */
  public static TextTable jsonLines(
      FileChannel file, TextOptions options, Consumer<String> listener) throws IOException {
    try (Notes notes = new Notes(listener)) {
      return JsonField.scan(Encoding.textOf(file, options.encoding, notes), options, notes);
    }
  }
}

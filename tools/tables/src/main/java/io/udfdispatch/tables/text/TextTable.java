package io.udfdispatch.tables.text;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.List;
import java.util.function.Consumer;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * A text file that has been surveyed, and now gives its rows in order. The file stays its opener's.
 */
public interface TextTable {
  /** Surveys a delimited file. An interrupt ends that. */
  static TextTable delimited(
      FileChannel file, char usualDelimiter, TextOptions options, Consumer<String> listener)
      throws IOException {
    Notes notes = new Notes();
    try {
      return new CsvTable(
          Encoding.textOf(file, options.encoding, notes), usualDelimiter, options, notes);
    } finally {
      // What was inferred may be the reason for a failure.
      notes.lines().forEach(listener);
    }
  }

  /** Surveys a file of one JSON object a line. An interrupt ends that. */
  static TextTable jsonLines(FileChannel file, TextOptions options, Consumer<String> listener)
      throws IOException {
    Notes notes = new Notes();
    try {
      return new JsonTable(Encoding.textOf(file, options.encoding, notes), options, notes);
    } finally {
      notes.lines().forEach(listener);
    }
  }

  Schema schema();

  long rowCount();

  /**
   * Puts the next of the {@link #rowCount} rows into the vectors of the schema.
   *
   * @return roughly the bytes that it takes there
   */
  long readRow(List<FieldVector> vectors, int index) throws IOException;

  /** Fails if rows have been added since the survey. */
  void checkEnded() throws IOException;
}

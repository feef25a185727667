package io.udfdispatch.tables.text;

import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Splits text into rows and fields, as RFC 4180 does, with any mix of line endings. FastCSV 4.2 is
 * not used, since it accepts a quote that is never closed.
 */
final class RowScanner {
  static final int MAX_ROW_CHARACTERS = 16 << 20;
  static final int MAX_COLUMNS = 10_000;
  private static final int END = -1;
  private static final int NO_DELIMITER = -2;

  private final Reader input;
  private final int delimiter;
  private final boolean quotes;
  private final char[] buffer = new char[1 << 16];
  private final StringBuilder field = new StringBuilder();
  private int position;
  private int limit;
  private long beforeBuffer;
  private long rowStart;
  private long rowLine = 1;
  private long line = 1;
  private int lastSize = 1;
  private boolean quoted;
  private boolean spaced;

  RowScanner(TextFile text, int delimiter, boolean quotes) throws IOException {
    input = text.fromStart();
    this.delimiter = delimiter;
    this.quotes = quotes;
  }

  /** Each line is a row of one field. */
  static RowScanner ofLines(TextFile text) throws IOException {
    return new RowScanner(text, NO_DELIMITER, false);
  }

  /** From now on, a space after a delimiter is part of the delimiter. */
  void expectSpaces() {
    spaced = true;
  }

  /** The number of characters read. */
  long offset() {
    return beforeBuffer + position;
  }

  /** Passes over lines, whatever quotes they hold. */
  void skipToLine(long wanted) throws IOException {
    while (line < wanted && peek() != END) {
      startRow();
      while (peek() != END && !endLine()) {
        position++;
      }
    }
  }

  /** The next row, or null at the end. */
  @Nullable Row next() throws IOException {
    startRow();
    if (peek() == END) {
      return null;
    }
    List<String> fields = new ArrayList<>(lastSize);
    do {
      if (fields.size() == MAX_COLUMNS) {
        throw TextException.at(rowLine, "has more than 10,000 fields. Use Parquet or Arrow.");
      }
      if (spaced && !fields.isEmpty()) {
        skip(' ');
      }
      fields.add(readField());
    } while (skip(delimiter));
    checkLength();
    endLine();
    lastSize = fields.size();
    return new Row(rowLine, fields, quoted);
  }

  private void startRow() {
    rowStart = offset();
    rowLine = line;
    quoted = false;
  }

  private String readField() throws IOException {
    field.setLength(0);
    while (delimiter != ' ' && skip(' ')) {
      field.append(' ');
    }
    if (quotes && skip('"')) {
      return readQuoted();
    }
    while (peek() != END) {
      int start = position;
      int end = start;
      while (end < limit && !endsField(buffer[end])) {
        end++;
      }
      position = end;
      if (end < limit && field.isEmpty()) {
        return new String(buffer, start, end - start);
      }
      field.append(buffer, start, end - start);
      if (end < limit) {
        break;
      }
    }
    return field.toString();
  }

  private String readQuoted() throws IOException {
    quoted = true;
    field.setLength(0);
    long opened = line;
    while (true) {
      int next = peek();
      if (next == END) {
        throw TextException.at(
            opened, "opens a quote that is never closed. Close it, or add --no-quotes.");
      }
      position++;
      if (next == '"' && !skip('"')) {
        break;
      }
      line += next == '\n' || (next == '\r' && peek() != '\n') ? 1 : 0;
      field.append((char) next);
    }
    while (delimiter != ' ' && peek() == ' ') {
      position++;
    }
    if (peek() != END && !endsField(peek())) {
      throw TextException.at(
          opened,
          "has a quoted value that goes on after its closing quote. Double the quotes within it, or add --no-quotes.");
    }
    return field.toString();
  }

  private boolean endsField(int character) {
    return character == delimiter || character == '\n' || character == '\r';
  }

  private boolean endLine() throws IOException {
    boolean carriageReturn = skip('\r');
    boolean ended = skip('\n') || carriageReturn;
    line += ended ? 1 : 0;
    return ended;
  }

  private boolean skip(int expected) throws IOException {
    if (peek() != expected) {
      return false;
    }
    position++;
    return true;
  }

  private int peek() throws IOException {
    return position < limit ? buffer[position] : refill();
  }

  private int refill() throws IOException {
    checkLength();
    beforeBuffer += limit;
    position = 0;
    limit = Math.max(0, input.read(buffer));
    return limit > 0 ? buffer[0] : END;
  }

  private void checkLength() {
    if (offset() - rowStart > MAX_ROW_CHARACTERS) {
      throw TextException.at(
          rowLine,
          "is in a row of more than 16 MiB. Look for an unclosed quote, or use Parquet or Arrow.");
    }
  }
}

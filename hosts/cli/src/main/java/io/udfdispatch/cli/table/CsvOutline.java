package io.udfdispatch.cli.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The header, dialect and row count of a delimited file, from one pass that checks its structure.
 *
 * <p>DuckDB is told all of this and guesses nothing. Left to guess, it skips lines that it takes
 * for comments or for a preamble; and it drops every row after a quote that is never closed.
 */
final class CsvOutline {
  static final int MAX_ROW_BYTES = 16 << 20;
  private static final int MAX_COLUMNS = 10_000;
  private static final int LOOKAHEAD_BYTES = 1 << 16;
  private static final int END = -1;

  private final Path file;
  private final InputStream input;
  private final byte[] buffer = new byte[LOOKAHEAD_BYTES];
  private int position;
  private int limit;
  private long line = 1;
  private int rowBytes;

  private final List<String> names = new ArrayList<>();
  private char delimiter;
  private String lineEnding = "";
  private long linesBeforeHeader;
  private long rows;
  private int longestRowBytes;

  private CsvOutline(Path file, InputStream input) {
    this.file = file;
    this.input = input;
  }

  /** Reads the whole file. An interrupt ends that. */
  static CsvOutline of(Path file, char usualDelimiter) {
    try (InputStream input = Channels.newInputStream(FileChannel.open(file))) {
      CsvOutline outline = new CsvOutline(file, input);
      outline.readHeader(usualDelimiter);
      outline.countRows();
      return outline;
    } catch (CharacterCodingException failure) {
      throw notUtf8(file);
    } catch (IOException failure) {
      throw TableException.reading(file, FileErrors.describe(failure));
    }
  }

  List<String> names() {
    return names;
  }

  char delimiter() {
    return delimiter;
  }

  String lineEnding() {
    return lineEnding.isEmpty() ? "\n" : lineEnding;
  }

  long linesBeforeHeader() {
    return linesBeforeHeader;
  }

  long rows() {
    return rows;
  }

  int longestRowBytes() {
    return longestRowBytes;
  }

  private void readHeader(char usualDelimiter) throws IOException {
    if (peek() == 0xEF && limit >= 3 && buffer[1] == (byte) 0xBB && buffer[2] == (byte) 0xBF) {
      position = 3;
    }
    for (; atLineEnding(); linesBeforeHeader++) {
      endLine();
    }
    if (peek() == END) {
      throw TableException.reading(file, "it is empty. Its first line must name the columns.");
    }
    delimiter = chooseDelimiter(usualDelimiter);
    int unnamed = 0;
    do {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      readField(bytes);
      String name = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes.toByteArray())).toString();
      if (name.indexOf('\0') >= 0) {
        throw notUtf8(file);
      }
      unnamed += name.isBlank() ? 1 : 0;
      names.add(name.isBlank() ? "column" + (names.size() + 1) : name.strip());
      if (names.size() > MAX_COLUMNS) {
        throw TableException.reading(file, "it has more than " + MAX_COLUMNS + " columns.");
      }
    } while (skip(delimiter));
    if (unnamed * 2 > names.size()) {
      throw fault(line, "leaves most columns without a name. Remove any lines above the header.");
    }
    endLine();
  }

  /** The extension's own delimiter, unless the header has none of it and some of another. */
  private char chooseDelimiter(char usual) {
    String header =
        new String(buffer, position, limit - position, UTF_8)
            .replaceAll("\"[^\"]*\"", "")
            .lines()
            .findFirst()
            .orElse("");
    return (char)
        (usual + "\t;,|")
            .chars()
            .filter(each -> header.indexOf(each) >= 0)
            .findFirst()
            .orElse(usual);
  }

  private void countRows() throws IOException {
    while (peek() != END) {
      // In a table of one column, an empty line is a null.
      if (!atLineEnding() || names.size() == 1) {
        long firstLine = line;
        int fields = 0;
        do {
          readField(null);
          fields++;
        } while (skip(delimiter));
        if (fields != names.size()) {
          throw fault(
              firstLine,
              ("has %d fields, but the header on line %d has %d. Quote values that hold the"
                      + " delimiter, and remove any title or footer.")
                  .formatted(fields, linesBeforeHeader + 1, names.size()));
        }
        rows++;
      }
      endLine();
    }
  }

  /** Reads up to the next delimiter or line ending that is outside quotes. */
  private void readField(@Nullable ByteArrayOutputStream text) throws IOException {
    skip(' ');
    if (skip('"')) {
      long opened = line;
      for (int next = take(); next != '"' || skip('"'); next = take()) {
        if (next == END) {
          throw fault(opened, "opens a quote that is never closed. Close it, or double it.");
        }
        line += next == '\n' ? 1 : 0;
        if (text != null) {
          text.write(next);
        }
      }
    }
    while (peek() != END && peek() != delimiter && !atLineEnding()) {
      int next = take();
      if (text != null) {
        text.write(next);
      }
    }
  }

  private void endLine() throws IOException {
    longestRowBytes = Math.max(longestRowBytes, rowBytes);
    if (peek() == END) {
      return;
    }
    String ending = take() == '\n' ? "\n" : skip('\n') ? "\r\n" : "\r";
    if (lineEnding.isEmpty()) {
      lineEnding = ending;
    } else if (!lineEnding.equals(ending)) {
      throw fault(line, "ends unlike the first line. Save the file with one kind of line ending.");
    }
    line++;
    rowBytes = 0;
  }

  private boolean atLineEnding() throws IOException {
    int next = peek();
    return next == '\n' || next == '\r';
  }

  private boolean skip(char expected) throws IOException {
    return peek() == expected && take() == expected;
  }

  private int take() throws IOException {
    int next = peek();
    if (next != END) {
      position++;
      if (++rowBytes > MAX_ROW_BYTES) {
        throw fault(
            line,
            "is in a row of more than %d MiB. Look for an unclosed quote, or use Parquet or Arrow."
                .formatted(MAX_ROW_BYTES >> 20));
      }
    }
    return next;
  }

  private int peek() throws IOException {
    if (position == limit) {
      position = 0;
      limit = input.readNBytes(buffer, 0, buffer.length);
    }
    return position < limit ? buffer[position] & 0xFF : END;
  }

  private TableException fault(long faultyLine, String cause) {
    return TableException.reading(file, "line " + faultyLine + " " + cause);
  }

  private static TableException notUtf8(Path file) {
    return TableException.reading(file, "it is not UTF-8 text. Save it as UTF-8.");
  }
}

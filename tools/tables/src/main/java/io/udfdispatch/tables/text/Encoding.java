package io.udfdispatch.tables.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.commons.io.ByteOrderMark;
import org.jspecify.annotations.Nullable;

/** Finds the encoding in which every byte of a file is valid. */
final class Encoding {
  private static final Charset WINDOWS_1252 = Charset.forName("windows-1252");
  private static final int BUFFER_SIZE = 1 << 16;

  /** Western text has few non-ASCII bytes in a row. Other scripts have long runs of them. */
  private static final int LONGEST_WESTERN_RUN = 3;

  /** UTF-32's little-endian mark starts with UTF-16's, so it comes first. */
  private static final List<ByteOrderMark> MARKS =
      List.of(
          ByteOrderMark.UTF_8,
          ByteOrderMark.UTF_32LE,
          ByteOrderMark.UTF_32BE,
          ByteOrderMark.UTF_16LE,
          ByteOrderMark.UTF_16BE,
          new ByteOrderMark("GB18030", 0x84, 0x31, 0x95, 0x33));

  private static final Pattern BINARY =
      Pattern.compile(
          "(?s)(PAR1\\x15|ARROW1\\x00|\\xFF{4}|PK\\x03\\x04|\\x1F\\x8B|\\x28\\xB5\\x2F\\xFD|\\xD0\\xCF\\x11\\xE0|\\x00{4}).*");

  /** The result of decoding a whole file. The faulty line is the first one, or 0 if none is. */
  private record Decoding(long faultyLine, boolean beyondAscii, int longestFaultyRun) {}

  private Encoding() {}

  /** The text of the file, without its byte-order mark. */
  static TextFile textOf(FileChannel file, @Nullable Charset given, Notes notes)
      throws IOException {
    ByteBuffer first = ByteBuffer.allocate(64);
    file.read(first, 0);
    String start = new String(first.array(), 0, first.position(), ISO_8859_1);
    if (BINARY.matcher(start).matches()) {
      throw new TextException(
          "it is not text. Unpack an archive, save a workbook as CSV, or give a Parquet or Arrow file its own extension.");
    }
    // A mark of another encoding than the given one is ordinary text.
    Optional<ByteOrderMark> mark =
        markOf(start).filter(found -> given == null || given.name().equals(found.getCharsetName()));
    Optional<Charset> known =
        Optional.ofNullable(given)
            .or(() -> mark.map(found -> Charset.forName(found.getCharsetName())))
            .or(() -> unmarkedUtf16(start, notes));
    Decoding decoding = attempt(file, known.orElse(UTF_8));
    if (decoding.faultyLine() == 0) {
      return new TextFile(file, mark.map(ByteOrderMark::length).orElse(0), known.orElse(UTF_8));
    }
    if (known.isEmpty()
        && !decoding.beyondAscii()
        && decoding.longestFaultyRun() <= LONGEST_WESTERN_RUN
        && attempt(file, WINDOWS_1252).faultyLine() == 0) {
      notes.add(
          "line %d is not UTF-8, so the file is read as Windows-1252. --encoding names another."
              .formatted(decoding.faultyLine()));
      return new TextFile(file, 0, WINDOWS_1252);
    }
    throw TextException.at(
        decoding.faultyLine(),
        "is not %s text. Name the file's encoding, as in --encoding windows-1251, or save it as UTF-8."
            .formatted(known.orElse(UTF_8)));
  }

  /** BOMInputStream would do the same, but loading its classes delays each run. */
  private static Optional<ByteOrderMark> markOf(String start) {
    int[] bytes = start.chars().toArray();
    return MARKS.stream().filter(mark -> mark.matches(bytes)).findFirst();
  }

  /** In UTF-16, a zero byte goes with each ASCII character. */
  private static Optional<Charset> unmarkedUtf16(String start, Notes notes) {
    int[] zeros = new int[2];
    for (int index = 0; index < start.length(); index++) {
      zeros[index % 2] += start.charAt(index) == 0 ? 1 : 0;
    }
    if (Math.abs(zeros[0] - zeros[1]) * 4 <= start.length()) {
      return Optional.empty();
    }
    Charset charset = zeros[0] > zeros[1] ? UTF_16BE : UTF_16LE;
    notes.add("it is read as " + charset + ". --encoding names another.");
    return Optional.of(charset);
  }

  private static Decoding attempt(FileChannel file, Charset charset) throws IOException {
    CharsetDecoder decoder = charset.newDecoder();
    ByteBuffer bytes = ByteBuffer.allocate(BUFFER_SIZE);
    CharBuffer text = CharBuffer.allocate(BUFFER_SIZE);
    long line = 1;
    long faultyLine = 0;
    int allBits = 0;
    int run = 0;
    int longestRun = 0;
    char previous = 0;
    file.position(0);
    for (boolean ended = false; !ended; bytes.compact()) {
      ended = file.read(bytes) < 0;
      bytes.flip();
      CoderResult result;
      do {
        result = decoder.decode(bytes, text.clear(), ended);
        char[] decoded = text.array();
        for (int index = 0; index < text.position(); index++) {
          char each = decoded[index];
          allBits |= each;
          line += each == '\r' || (each == '\n' && previous != '\r') ? 1 : 0;
          previous = each;
        }
        run = text.position() > 0 ? 0 : run;
        if (result.isError()) {
          faultyLine = faultyLine == 0 ? line : faultyLine;
          run += result.length();
          longestRun = Math.max(longestRun, run);
          bytes.position(bytes.position() + result.length());
        }
      } while (!result.isUnderflow());
    }
    return new Decoding(faultyLine, allBits > 0x7F, longestRun);
  }
}

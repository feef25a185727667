package io.udfdispatch.tables.text;

import java.util.List;
import java.util.stream.IntStream;

/**
 * The fields of one record.
 *
 * @param line where it starts
 * @param quoted whether any field is in quotes
 */
record Row(long line, List<String> fields, boolean quoted) {
  int size() {
    return fields.size();
  }

  /** A field, or nothing if the row is too short to have it. */
  String field(int index) {
    return index < size() ? fields.get(index) : "";
  }

  /** The number of fields up to the last that holds something. */
  int usedWidth() {
    int usedWidth = size();
    while (usedWidth > 0 && fields.get(usedWidth - 1).isBlank()) {
      usedWidth--;
    }
    return usedWidth;
  }

  boolean isEmpty() {
    return usedWidth() == 0;
  }

  /** Whether it repeats the header. Never in a table of one column, where that may be a value. */
  boolean repeats(List<String> names) {
    if (size() < 2 || size() != names.size() || !field(1).strip().equals(names.get(1).strip())) {
      return false;
    }
    // Each joined file may have brought its byte-order mark, behind which quotes are ordinary text.
    String first = field(0).replaceFirst("^\uFEFF(?:\"(.*)\"$)?", "$1");
    return !isEmpty()
        && IntStream.range(0, size())
            .allMatch(at -> (at == 0 ? first : field(at)).strip().equals(names.get(at).strip()));
  }

  List<String> filled() {
    return fields.stream().filter(field -> !field.isBlank()).map(String::strip).toList();
  }
}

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
  int reach() {
    int reach = size();
    while (reach > 0 && fields.get(reach - 1).isBlank()) {
      reach--;
    }
    return reach;
  }

  boolean isEmpty() {
    return reach() == 0;
  }

  /** Whether it is the header again. In a table of one column, a value may well be the name. */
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

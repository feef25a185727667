package io.udfdispatch.cli.table.text;

import java.util.List;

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

  List<String> filled() {
    return fields.stream().filter(field -> !field.isBlank()).map(String::strip).toList();
  }
}

package io.udfdispatch.tables;

import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The only way by which a user's text enters a query. */
final class Sql {
  private Sql() {}

  static String literal(String text) {
    return "'" + text.replace("'", "''").replace("\0", "' || chr(0) || '") + "'";
  }

  static String identifier(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  /** A column's name inside a query. DuckDB would rename the user's, if two differ only in case. */
  static String column(int index) {
    return "c" + index;
  }

  /** One item for each column, with commas between. */
  static String list(int columns, IntFunction<String> item) {
    return IntStream.range(0, columns).mapToObj(item).collect(Collectors.joining(", "));
  }

  /** A table or a table function, with its columns named by {@link #column}. */
  static String numbered(String table, int columns) {
    return table + " AS numbered(" + list(columns, Sql::column) + ")";
  }
}

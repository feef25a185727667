package io.udfdispatch.cli.table;

import io.udfdispatch.cli.table.TextTypes.Shape;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Reads files of one JSON object a line. Every line has a say in the columns and their types. */
final class JsonLinesInput {
  private static final int MAX_COLUMNS = 10_000;
  private static final String OPTIONS =
      "format = 'newline_delimited', compression = 'uncompressed', hive_partitioning = false";

  /** In a type's name: a quoted field name, to step over, or a type guessed from a string. */
  private static final Pattern GUESSED_TYPE =
      Pattern.compile(
          "(\"[^\"]*\")|\\b(?:DATE|TIME|TIMESTAMP|UUID)(?: WITH TIME ZONE)?(?=[,)\\[]|$)");

  private JsonLinesInput() {}

  static Batches open(DuckDb database, Path file, int batchRows) {
    String source = database.fileLiteral(file) + ", " + OPTIONS;
    Set<String> keys = keys(database, file, source);
    List<String> names = new ArrayList<>();
    List<String> declarations = new ArrayList<>();
    List<Set<Shape>> candidates = new ArrayList<>();
    for (List<String> column :
        database.rows(
            ("DESCRIBE FROM read_json(%s, records = true, sample_size = -1,"
                    + " map_inference_threshold = -1, field_appearance_threshold = 0)")
                .formatted(source))) {
      String name = column.get(0);
      if (!keys.contains(name)) {
        throw TableException.reading(
            file, "a key is empty, or two keys differ only in case. Rename them.");
      }
      // The guess rounds long numbers and picks a meaning for 01-02-2024, so those are redone.
      boolean number = column.get(1).equals("DOUBLE");
      String type = number ? "VARCHAR" : withoutGuesses(column.get(1));
      names.add(name);
      declarations.add(Sql.identifier(name) + ": " + Sql.literal(type));
      if (number) {
        candidates.add(EnumSet.range(Shape.SHORT_INTEGER, Shape.FRACTION));
      } else {
        candidates.add(type.equals("VARCHAR") ? EnumSet.range(Shape.DATE, Shape.TIME) : Set.of());
      }
    }
    String table =
        "read_json(%s, records = true, columns = {%s})"
            .formatted(source, String.join(", ", declarations));
    return database.stream(
        TextTypes.typedQuery(database, Sql.numbered(table, names.size()), names, candidates),
        batchRows);
  }

  /** The keys as they are written. DuckDB renames those that it cannot tell apart. */
  private static Set<String> keys(DuckDb database, Path file, String source) {
    Set<String> keys = new HashSet<>();
    for (List<String> row :
        database.rows(
            """
            SELECT DISTINCT json_type(json),
              unnest(CASE json_type(json) WHEN 'OBJECT' THEN json_keys(json) ELSE [''] END)
            FROM read_json_objects(%s) LIMIT %d"""
                .formatted(source, MAX_COLUMNS + 1))) {
      if (!row.get(0).equals("OBJECT")) {
        throw TableException.reading(
            file, "a line is not a JSON object. Write each row as {...} on a line of its own.");
      }
      keys.add(row.get(1));
    }
    if (keys.isEmpty()) {
      throw TableException.reading(file, "it has no keys, so its columns are unknown.");
    }
    if (keys.size() > MAX_COLUMNS) {
      throw TableException.reading(file, "it has more than " + MAX_COLUMNS + " different keys.");
    }
    return keys;
  }

  private static String withoutGuesses(String type) {
    return GUESSED_TYPE
        .matcher(type)
        .replaceAll(found -> found.group(1) == null ? "VARCHAR" : "$1");
  }
}

package io.udfdispatch.cli.table;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Gives columns of text the types that hold every one of their values unchanged.
 *
 * <p>DuckDB's own guess looks at a sample, and then rounds a later 1.5 into an integer column,
 * turns 20-digit ids into doubles and picks a meaning for 01/02/2024. Here every value is looked
 * at, and a column that fits no type stays text.
 */
final class TextTypes {
  private static final int SAMPLE_ROWS = 100;
  private static final String DAY = "\\d{4}-\\d\\d-\\d\\d";
  private static final String CLOCK = "([01]\\d|2[0-3]):\\d\\d";
  private static final String SECONDS_PART = ":\\d\\d(\\.\\d{1,6}0*)?";

  /** What one value looks like. The first that matches counts. */
  enum Shape {
    /** Short enough to be exact in a double too. */
    SHORT_INTEGER("0|-?[1-9]\\d{0,14}", "true"),
    LONG_INTEGER("-?[1-9]\\d*", "try_cast(trim(cell) AS BIGINT) IS NOT NULL"),
    /** No double is printed with more than 17 significant digits, so more would be lost. */
    FRACTION(
        "-?((0|[1-9]\\d*)(\\.\\d+)?|\\.\\d+)([eE][-+]?[0-2]?\\d?\\d)?|nan|NaN|-?inf|-?Infinity",
        "(strlen(cell) <= 17 OR strlen(ltrim(regexp_replace(cell, '[eE].*|[-. ]', '', 'g'), '0')) <= 17)"),
    BOOLEAN("true|false|True|False|TRUE|FALSE", "true"),
    DATE(DAY, "try_cast(trim(cell) AS DATE) IS NOT NULL"),
    TIMESTAMP(
        DAY + "[ T]" + CLOCK + "(" + SECONDS_PART + ")?",
        "try_cast(trim(cell) AS TIMESTAMP) IS NOT NULL"),
    INSTANT(
        DAY + "[ T]" + CLOCK + SECONDS_PART + "(Z|[-+]\\d\\d(:?\\d\\d)?)",
        "try_cast(trim(cell) AS TIMESTAMPTZ) IS NOT NULL"),
    TIME(CLOCK + SECONDS_PART, "try_cast(trim(cell) AS TIME) IS NOT NULL");

    private final String test;

    Shape(String pattern, String condition) {
      test =
          "regexp_full_match(cell, " + Sql.literal(" *(" + pattern + ") *") + ") AND " + condition;
    }

    @SuppressWarnings("EnumOrdinal") // The bits never leave one query.
    private int bit() {
      return 1 << ordinal();
    }

    private static int bits(Set<Shape> shapes) {
      return shapes.stream().mapToInt(Shape::bit).sum();
    }
  }

  /** The first type that covers all of a column's shapes is the column's. */
  private enum Type {
    BIGINT(Shape.SHORT_INTEGER, Shape.LONG_INTEGER),
    DOUBLE(Shape.SHORT_INTEGER, Shape.FRACTION),
    BOOLEAN(Shape.BOOLEAN),
    DATE(Shape.DATE),
    TIMESTAMP(Shape.DATE, Shape.TIMESTAMP),
    TIMESTAMPTZ(Shape.INSTANT),
    TIME(Shape.TIME);

    private final int shapes;

    Type(Shape... shapes) {
      this.shapes = Shape.bits(Set.of(shapes));
    }

    static Optional<Type> covering(int shapes) {
      return Arrays.stream(values()).filter(type -> (shapes & ~type.shapes) == 0).findFirst();
    }
  }

  private TextTypes() {}

  /**
   * Reads the table, and returns a query for it with the columns typed and named.
   *
   * @param table has a column, named by {@link Sql#column}, for each of the names
   * @param candidates the shapes to look for in each column; none for a column to leave as it is
   */
  static String typedQuery(
      DuckDb database, String table, List<String> names, List<Set<Shape>> candidates) {
    List<Integer> open =
        IntStream.range(0, names.size())
            .filter(at -> !candidates.get(at).isEmpty())
            .boxed()
            .toList();
    // Most columns of prose show it at once, and need not be matched to the end.
    Map<Integer, Integer> sample =
        survey(database, "(FROM " + table + " LIMIT " + SAMPLE_ROWS + ")", open);
    open =
        open.stream()
            .filter(at -> mayBeTyped(sample.getOrDefault(at, 0), candidates.get(at)))
            .toList();
    Map<Integer, Integer> shapes = survey(database, table, open);
    String columns =
        Sql.list(
            names.size(),
            at ->
                cast(at, shapes.getOrDefault(at, 0), candidates.get(at))
                    + " AS "
                    + Sql.identifier(names.get(at)));
    return "SELECT " + columns + " FROM " + table;
  }

  private static boolean mayBeTyped(int shapes, Set<Shape> candidates) {
    return (shapes & ~Shape.bits(candidates)) == 0 && Type.covering(shapes).isPresent();
  }

  private static String cast(int column, int shapes, Set<Shape> candidates) {
    return shapes != 0 && mayBeTyped(shapes, candidates)
        ? "trim(" + Sql.column(column) + ")::" + Type.covering(shapes).orElseThrow()
        : Sql.column(column);
  }

  /**
   * The bits of the shapes in each of these columns, or all bits if a value has none. The columns
   * are stacked into one: patterns for each of thousands would take a minute to plan.
   */
  private static Map<Integer, Integer> survey(
      DuckDb database, String table, List<Integer> columns) {
    if (columns.isEmpty()) {
      return Map.of();
    }
    String query =
        """
        SELECT number, bit_or(CASE WHEN cell IS NULL THEN 0 %s ELSE -1 END)
        FROM (SELECT unnest(%s) AS number, unnest([%s]) AS cell FROM %s) GROUP BY number"""
            .formatted(
                Arrays.stream(Shape.values())
                    .map(shape -> " WHEN " + shape.test + " THEN " + shape.bit())
                    .collect(Collectors.joining()),
                columns,
                Sql.list(columns.size(), at -> Sql.column(columns.get(at))),
                table);
    return database.rows(query).stream()
        .collect(
            Collectors.toMap(
                row -> Integer.valueOf(row.get(0)), row -> Integer.valueOf(row.get(1))));
  }
}

package io.udfdispatch.cli.table;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Gives columns of text the types that hold every one of their values unchanged.
 *
 * <p>DuckDB's own guess looks at a sample, and then rounds a later 1.5 into an integer column,
 * turns 20-digit ids into doubles and picks a meaning for 01/02/2024. Here every value is looked
 * at, and a column that fits no type stays text.
 */
final class TextTypes {
  private static final int SAMPLE_ROWS = 10_000;
  private static final String DAY = "\\d{4}-\\d\\d-\\d\\d";
  private static final String CLOCK = "([01]\\d|2[0-3]):\\d\\d";
  private static final String SECONDS_PART = ":\\d\\d(\\.\\d{1,6}0*)?";

  /** What one value looks like. The first that matches counts. */
  enum Shape {
    /** Short enough to be exact in a double too. */
    SHORT_INTEGER("0|-?[1-9]\\d{0,14}", "true"),
    LONG_INTEGER("-?[1-9]\\d*", "try_cast(# AS BIGINT) IS NOT NULL"),
    /** No double is printed with more than 17 significant digits, so more would be lost. */
    FRACTION(
        "-?((0|[1-9]\\d*)(\\.\\d+)?|\\.\\d+)([eE][-+]?[0-2]?\\d?\\d)?|nan|NaN|-?inf|-?Infinity",
        "(strlen(#) <= 17 OR strlen(ltrim(regexp_replace(#, '[eE].*|[-.]', '', 'g'), '0')) <= 17)"),
    BOOLEAN("true|false|True|False|TRUE|FALSE", "true"),
    DATE(DAY, "try_cast(# AS DATE) IS NOT NULL"),
    TIMESTAMP(
        DAY + "[ T]" + CLOCK + "(" + SECONDS_PART + ")?", "try_cast(# AS TIMESTAMP) IS NOT NULL"),
    INSTANT(
        DAY + "[ T]" + CLOCK + SECONDS_PART + "(Z|[-+]\\d\\d(:?\\d\\d)?)",
        "try_cast(# AS TIMESTAMPTZ) IS NOT NULL"),
    TIME(CLOCK + SECONDS_PART, "try_cast(# AS TIME) IS NOT NULL");

    private final String test;

    Shape(String pattern, String condition) {
      test = "regexp_full_match(#, " + Sql.literal(pattern) + ") AND " + condition;
    }

    @SuppressWarnings("EnumOrdinal") // The bits never leave one query.
    private int bit() {
      return 1 << ordinal();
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
      this.shapes = Arrays.stream(shapes).mapToInt(Shape::bit).sum();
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
    int columns = names.size();
    List<Set<Shape>> open = new ArrayList<>(candidates);
    // Most columns of prose show it at once, and need not be matched to the end.
    List<String> sample = survey(database, "(FROM " + table + " LIMIT " + SAMPLE_ROWS + ")", open);
    for (int column = 0; column < columns; column++) {
      if (Type.covering(Integer.parseInt(sample.get(column))).isEmpty()) {
        open.set(column, Set.of());
      }
    }
    boolean sawAll = Long.parseLong(sample.get(columns)) < SAMPLE_ROWS;
    List<String> shapes =
        sawAll || open.stream().allMatch(Set::isEmpty) ? sample : survey(database, table, open);
    return "SELECT %s FROM %s"
        .formatted(
            Sql.list(
                columns,
                column ->
                    cast(column, Integer.parseInt(shapes.get(column)))
                        + " AS "
                        + Sql.identifier(names.get(column))),
            table);
  }

  private static String cast(int column, int shapes) {
    String value = Sql.column(column);
    return shapes == 0
        ? value
        : Type.covering(shapes).map(type -> value + "::" + type).orElse(value);
  }

  /** The bits of the shapes that each column has, and then the number of rows. */
  private static List<String> survey(DuckDb database, String table, List<Set<Shape>> candidates) {
    String unions = Sql.list(candidates.size(), column -> union(column, candidates.get(column)));
    return database.rows("SELECT " + unions + ", count(*) FROM " + table).get(0);
  }

  private static String union(int column, Set<Shape> candidates) {
    if (candidates.isEmpty()) {
      return "0";
    }
    StringBuilder shape = new StringBuilder("CASE WHEN # IS NULL THEN 0");
    candidates.stream()
        .sorted()
        .forEach(each -> shape.append(" WHEN " + each.test + " THEN " + each.bit()));
    return ("coalesce(bit_or(" + shape + " ELSE -1 END), 0)").replace("#", Sql.column(column));
  }
}

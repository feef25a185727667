package io.udfdispatch.tables.text;

/**
 * What a piece of text means.
 *
 * @param types the bits of each {@link ColumnType} that holds it unchanged
 * @param whole an integer, 0 or 1 for a boolean, or the microseconds of a date or time
 * @param grouped whether it is a number with thousands separators
 */
record Value(int types, long whole, double real, boolean grouped) {
  static Value of(int types, long whole) {
    return new Value(types, whole, 0, false);
  }
}

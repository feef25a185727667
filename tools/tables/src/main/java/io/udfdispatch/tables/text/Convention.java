package io.udfdispatch.tables.text;

import io.udfdispatch.tables.text.TextOptions.DateOrder;
import io.udfdispatch.tables.text.TextOptions.Decimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a column's numbers and dates are written in the files that have one delimiter. Files with
 * another come from another program or country, and say nothing of what 1.250 or 03/04/2024 means
 * in these.
 */
final class Convention {
  final char delimiter;

  /** With a decimal point, and the day first. */
  private final Reading usual;

  /** With a decimal comma, and the month first. */
  private final Reading other;

  private @Nullable Example thousands;

  /** The first value to which the two readings give different meanings. */
  private @Nullable Example ambiguous;

  /** The last value that ruled out a reading. */
  private @Nullable Example decisive;

  private boolean hasValues;

  Convention(char delimiter, int types, boolean isForced, TextOptions options) {
    this.delimiter = delimiter;
    usual = new Reading(types, Decimal.POINT, DateOrder.DMY, isForced, options);
    other = new Reading(types, Decimal.COMMA, DateOrder.MDY, isForced, options);
  }

  /** The one that holds for the values so far. It has no types if neither does. */
  Reading reading() {
    return isUnusual() ? other : usual;
  }

  boolean hasValues() {
    return hasValues;
  }

  boolean isUnusual() {
    return usual.types == 0;
  }

  boolean wouldTake(char[] text) {
    return usual.wouldTake(text) || other.wouldTake(text);
  }

  /** Reads a value, and returns the reading that has it. */
  Reading take(char[] text, int from, int to, Place place) {
    hasValues = true;
    boolean wasUnusual = isUnusual();
    int readings = Integer.signum(usual.types) + Integer.signum(other.types);
    if (usual.take(text, from, to) && !usual.value.isLocal) {
      other.types &= usual.types;
    } else if (other.take(text, from, to) && usual.types != 0 && ambiguous == null) {
      boolean differ =
          usual.value.whole != other.value.whole || usual.value.real != other.value.real;
      ambiguous = differ ? Example.of(text, from, to, place) : null;
    }
    if (readings > Integer.signum(usual.types) + Integer.signum(other.types)) {
      decisive = Example.of(text, from, to, place);
    }
    if (isUnusual() != wasUnusual) {
      // 1,200 had thousands only as long as the point was the decimal mark.
      thousands = null;
    }
    if (thousands == null && reading().value.hasThousands) {
      thousands = Example.of(text, from, to, place);
    }
    return reading();
  }

  /**
   * 1.234 is a fraction, unless it may be from where that is a thousand: from a file with
   * semicolons, or from one beside files with decimal commas.
   *
   * @param all the column's conventions, with this one
   */
  void refuseTwoMeanings(String column, boolean isNumber, List<Convention> all, Notes notes) {
    if (ambiguous == null || usual.types == 0 || other.types == 0) {
      return;
    }
    if (!isNumber
        || thousands != null
        || delimiter == ';'
        || all.stream().anyMatch(Convention::isUnusual)) {
      throw ambiguous
          .place()
          .refusal(
              "the column %s has %s, which could be %s, or %s.%s",
              Notes.quote(column),
              ambiguous,
              isNumber
                  ? "a fraction or thousands. Add --decimal point or --decimal comma"
                  : "day first or month first. Add --date-order dmy or --date-order mdy",
              Notes.typeFlag(column, "text"),
              all.size() > 1
                  ? " A flag applies to all the files, so if those with another delimiter differ, give them to a separate run."
                  : "");
    } else if (delimiter != ',') {
      notes.add(
          column,
          "has %s, read as a fraction. Add --decimal comma if the point marks thousands.",
          ambiguous);
    }
  }

  void noteMarks(String column, Notes notes) {
    if (thousands != null || isUnusual()) {
      String marks = thousands == null ? "decimal commas" : "thousands separators";
      notes.add(
          column,
          "is read with " + marks + ", as in %s. --decimal changes that, and %s keeps it as it is.",
          thousands == null ? decisive : thousands,
          Notes.typeFlag(column, "text"));
    }
  }

  void noteDateOrder(String column, Notes notes) {
    if (decisive != null) {
      notes.add(
          column,
          "is read " + (isUnusual() ? "month" : "day") + " first, because of %s.",
          decisive);
    }
  }
}

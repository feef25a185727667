package io.udfdispatch.validation;

import io.udfdispatch.validation.Layout.Shape;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/** What the columnar format demands of the contents of a column's buffers. */
final class ColumnRules {
  private ColumnRules() {}

  /** Its children have been checked already. */
  static void check(Column column, Layout layout) {
    checkNulls(column, layout.shape());
    int width = layout.width();
    switch (layout.shape()) {
      case NULL -> {}
      case BITS -> column.bits(1);
      case INTEGER, FIXED -> column.values(1, width);
      case BINARY -> checkOffsets(column, width, column.buffers().get(2).limit());
      case TEXT -> checkText(column, width);
      case BINARY_VIEW -> Views.check(column, false);
      case TEXT_VIEW -> Views.check(column, true);
      case LIST -> checkOffsets(column, width, column.children().get(0).length());
      case MAP -> checkMap(column, width);
      case LIST_VIEW -> checkListViews(column, width);
      case FIXED_LIST -> checkChildren(column, (long) column.length() * width);
      case STRUCT -> checkChildren(column, column.length());
      case SPARSE_UNION, DENSE_UNION -> checkUnion(column, layout);
      case RUNS -> checkRuns(column);
    }
  }

  /** Some readers go by the count and others by the bitmap, so the two must agree. */
  private static void checkNulls(Column column, Shape shape) {
    if (shape == Shape.NULL) {
      return;
    }
    boolean hasBitmap = shape.hasValidity() && column.buffers().get(0).hasRemaining();
    int actual = hasBitmap ? column.length() - countSet(column.bits(0), column.length()) : 0;
    if (actual != column.nulls()) {
      throw column
          .field()
          .fault("a null count of %s, but %s nulls".formatted(column.nulls(), actual));
    }
  }

  private static int countSet(ByteBuffer bitmap, int bits) {
    int set = 0;
    int words = bits / Long.SIZE;
    for (int word = 0; word < words; word++) {
      set += Long.bitCount(bitmap.getLong(word * Long.BYTES));
    }
    for (int bit = words * Long.SIZE; bit < bits; bit++) {
      set += (bitmap.get(bit / Byte.SIZE) >> (bit % Byte.SIZE)) & 1;
    }
    return set;
  }

  private static void checkOffsets(Column column, int width, int values) {
    if (column.length() == 0 && !column.buffers().get(1).hasRemaining()) {
      return;
    }
    ByteBuffer offsets = column.buffer(1, (column.length() + 1L) * width);
    long previous = 0;
    for (int row = 0; row <= column.length(); row++) {
      long offset = Column.signed(offsets, row * width, width);
      if (offset < previous || offset > values) {
        throw column.fault(
            row, "an offset of %s, outside %s to %s".formatted(offset, previous, values));
      }
      previous = offset;
    }
  }

  private static void checkText(Column column, int width) {
    ByteBuffer offsets = column.buffers().get(1);
    ByteBuffer data = column.buffers().get(2);
    checkOffsets(column, width, data.limit());
    Utf8 text = new Utf8(data);
    for (int row = 0; row < column.length(); row++) {
      int start = (int) Column.signed(offsets, row * width, width);
      int end = (int) Column.signed(offsets, (row + 1) * width, width);
      if (!text.isValid(start, end) && !column.isNull(row)) {
        throw column.fault(row, "text that is not UTF-8");
      }
    }
  }

  private static void checkMap(Column column, int width) {
    Column entries = column.children().get(0);
    checkOffsets(column, width, entries.length());
    if (entries.nulls() > 0 || entries.children().get(0).nulls() > 0) {
      throw column.field().fault("an entry or a key that is null");
    }
  }

  private static void checkListViews(Column column, int width) {
    ByteBuffer offsets = column.values(1, width);
    ByteBuffer sizes = column.values(2, width);
    int values = column.children().get(0).length();
    for (int row = 0; row < column.length(); row++) {
      long offset = Column.signed(offsets, row * width, width);
      long size = Column.signed(sizes, row * width, width);
      if (offset < 0 || size < 0 || size > values - offset) {
        throw column.fault(
            row, "a view of %s values from %s, in a child of %s".formatted(size, offset, values));
      }
    }
  }

  private static void checkChildren(Column column, long needed) {
    for (Column child : column.children()) {
      if (child.length() < needed) {
        throw child
            .field()
            .fault("%s values, where its parent needs %s".formatted(child.length(), needed));
      }
    }
  }

  private static void checkUnion(Column column, Layout layout) {
    boolean dense = layout.shape() == Shape.DENSE_UNION;
    ByteBuffer types = column.values(0, Byte.BYTES);
    ByteBuffer offsets = dense ? column.values(1, Integer.BYTES) : types;
    if (!dense) {
      checkChildren(column, column.length());
    }
    int[] lengths = new int[1 << Byte.SIZE];
    Arrays.fill(lengths, -1);
    List<Integer> ids = layout.typeIds();
    for (int child = 0; child < ids.size(); child++) {
      lengths[ids.get(child)] = column.children().get(child).length();
    }
    for (int row = 0; row < column.length(); row++) {
      int values = lengths[Byte.toUnsignedInt(types.get(row))];
      if (values < 0) {
        throw column.fault(row, "the unknown type id " + types.get(row));
      }
      int offset = dense ? offsets.getInt(row * Integer.BYTES) : row;
      if (offset < 0 || offset >= values) {
        throw column.fault(row, "an offset of %s, in a child of %s".formatted(offset, values));
      }
    }
  }

  private static void checkRuns(Column column) {
    Column ends = column.children().get(0);
    if (ends.nulls() > 0) {
      throw column.field().fault("a run end that is null");
    }
    checkChildren(column, ends.length());
    int width = ends.field().layout().width();
    ByteBuffer values = ends.values(1, width);
    long previous = 0;
    for (int run = 0; run < ends.length(); run++) {
      long end = Column.signed(values, run * width, width);
      if (end <= previous) {
        throw column.fault(run, "a run that ends at %s, after one at %s".formatted(end, previous));
      }
      previous = end;
    }
    if (previous < column.length()) {
      throw column
          .field()
          .fault("%s values, but runs for only %s".formatted(column.length(), previous));
    }
  }
}

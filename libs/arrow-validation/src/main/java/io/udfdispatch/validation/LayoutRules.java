package io.udfdispatch.validation;

import io.udfdispatch.validation.Layout.Shape;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/**
 * The cheap level: proves that every length and offset in a column stays inside its buffers and
 * children. Native readers take that on trust, and Arrow Java allocates whatever a length says.
 */
final class LayoutRules {
  private LayoutRules() {}

  /** Checks one column, whose children have been checked already. */
  static void check(Column column) {
    long bitmapBytes = Column.bitmapBytes(column.length());
    if (column.shape().hasValidity() && column.buffer(0).hasRemaining()) {
      column.requireBytes(0, bitmapBytes);
    } else if (column.nullCount() > 0 && column.shape().hasValidity()) {
      throw column.wrongNullCount(0);
    }
    int width = column.width();
    switch (column.shape()) {
      case NULL -> {}
      case BITS -> column.requireBytes(1, bitmapBytes);
      case SIGNED_INTEGER, DECIMAL, TIME, DATE64, FIXED -> column.requireValues(1, width);
      case BINARY, TEXT -> checkOffsets(column, width, column.buffer(2).limit());
      case BINARY_VIEW, TEXT_VIEW -> Views.checkBounds(column);
      case LIST, MAP -> checkOffsets(column, width, column.child(0).length());
      case LIST_VIEW -> checkListViews(column, width);
      case FIXED_LIST -> checkChildren(column, (long) column.length() * width);
      case STRUCT -> checkChildren(column, column.length());
      case SPARSE_UNION, DENSE_UNION -> checkUnion(column, column.field().layout());
      case RUNS -> checkRuns(column);
    }
  }

  private static void checkOffsets(Column column, int width, int values) {
    if (column.length() == 0 && !column.buffer(1).hasRemaining()) {
      return;
    }
    ByteBuffer offsets = column.requireBytes(1, (column.length() + 1L) * width);
    long previous = 0;
    for (int row = 0; row <= column.length(); row++) {
      long offset = Column.element(offsets, row, width);
      if (offset < previous || offset > values) {
        throw column.fault(
            row, "an offset of %s, outside %s to %s".formatted(offset, previous, values));
      }
      previous = offset;
    }
  }

  private static void checkListViews(Column column, int width) {
    ByteBuffer offsets = column.requireValues(1, width);
    ByteBuffer sizes = column.requireValues(2, width);
    int values = column.child(0).length();
    for (int row = 0; row < column.length(); row++) {
      long offset = Column.element(offsets, row, width);
      long size = Column.element(sizes, row, width);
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
    ByteBuffer types = column.requireValues(0, Byte.BYTES);
    ByteBuffer offsets = dense ? column.requireValues(1, Integer.BYTES) : types;
    if (!dense) {
      checkChildren(column, column.length());
    }
    int[] lengths = new int[1 << Byte.SIZE];
    Arrays.fill(lengths, -1);
    List<Integer> ids = layout.typeIds();
    for (int child = 0; child < ids.size(); child++) {
      lengths[ids.get(child)] = column.child(child).length();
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
    Column ends = column.child(0);
    if (ends.nullCount() > 0) {
      throw column.field().fault("a run end that is null");
    }
    checkChildren(column, ends.length());
    long previous = 0;
    for (int run = 0; run < ends.length(); run++) {
      long end = ends.integer(1, run);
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

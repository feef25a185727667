package io.udfdispatch.arrow;

import java.nio.ByteBuffer;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * Proves that every length and offset in a column stays inside its buffers and children. Native
 * readers take that on trust, and Arrow Java allocates whatever a length says.
 */
final class ColumnChecks {
  private final Field field;
  private final Layout layout;
  private final Column column;
  private final int length;

  private ColumnChecks(Field field, Layout layout, Column column) {
    this.field = field;
    this.layout = layout;
    this.column = column;
    this.length = column.length();
  }

  /** Checks one column, whose children have been checked already. */
  static void check(Field field, Layout layout, Column column) {
    new ColumnChecks(field, layout, column).check();
  }

  private void check() {
    if (layout.shape().hasValidity && (column.nullCount() > 0 || column.buffer(0).limit() > 0)) {
      requireBytes(0, Column.bitmapBytes(length));
    }
    long valueBytes = (long) length * layout.width();
    switch (layout.shape()) {
      case NULL -> {}
      case BITS -> requireBytes(1, Column.bitmapBytes(length));
      case FIXED -> requireBytes(1, valueBytes);
      case BYTES -> offsets(column.buffer(2).limit());
      case LIST -> offsets(column.child(0).length());
      case BYTE_VIEWS -> byteViews(valueBytes);
      case LIST_VIEW -> listViews(valueBytes);
      case FIXED_LIST -> requireChildren(valueBytes);
      case STRUCT -> requireChildren(length);
      case SPARSE_UNION, DENSE_UNION -> union(valueBytes);
      case RUNS -> runs();
    }
  }

  private void offsets(int limit) {
    requireBytes(1, (length + 1L) * layout.width());
    long previous = 0;
    for (int row = 0; row <= length; row++) {
      long offset = column.integer(1, layout.width(), row);
      require(offset >= previous && offset <= limit, "an offset outside its values");
      previous = offset;
    }
  }

  private void byteViews(long valueBytes) {
    requireBytes(1, valueBytes);
    ByteBuffer views = column.buffer(1);
    for (int row = 0; row < length; row++) {
      int at = row * Layout.VIEW_BYTES;
      int size = column.isValid(row) ? views.getInt(at) : 0;
      require(size >= 0, "a view of negative size");
      if (size > Layout.INLINE_VIEW_BYTES) {
        int buffer = views.getInt(at + 8);
        long offset = views.getInt(at + 12);
        require(
            buffer >= 0
                && buffer < column.buffers().size() - 2
                && offset >= 0
                && offset + size <= column.buffer(2 + buffer).limit(),
            "a view outside its values");
      }
    }
  }

  private void listViews(long valueBytes) {
    requireBytes(1, valueBytes);
    requireBytes(2, valueBytes);
    for (int row = 0; row < length; row++) {
      long offset = column.integer(1, layout.width(), row);
      long size = column.integer(2, layout.width(), row);
      require(
          offset >= 0 && size >= 0 && size <= column.child(0).length() - offset,
          "a view outside its values");
    }
  }

  private void union(long offsetBytes) {
    boolean dense = layout.shape() == Layout.Shape.DENSE_UNION;
    requireBytes(0, length);
    if (dense) {
      requireBytes(1, offsetBytes);
    } else {
      requireChildren(length);
    }
    List<Integer> typeIds = Layout.typeIds(field);
    for (int row = 0; row < length; row++) {
      int child = typeIds.indexOf((int) column.buffer(0).get(row));
      require(child >= 0, "an unknown type id");
      long offset = dense ? column.integer(1, 4, row) : row;
      require(offset >= 0 && offset < column.child(child).length(), "an offset outside its values");
    }
  }

  private void runs() {
    Column ends = column.child(0);
    int width = Layout.of(layout.children().get(0)).width();
    requireChildren(ends.length());
    long previous = 0;
    for (int run = 0; run < ends.length(); run++) {
      long end = ends.integer(1, width, run);
      require(end > previous, "runs that are out of order");
      previous = end;
    }
    require(previous >= length, "runs that end before its last row");
  }

  private void requireChildren(long values) {
    for (Column child : column.children()) {
      require(child.length() >= values, "a child with too few values");
    }
  }

  private void requireBytes(int buffer, long bytes) {
    int actual = column.buffer(buffer).limit();
    if (actual < bytes) {
      throw problem(
          "a buffer of %s bytes, where its %s values need %s".formatted(actual, length, bytes));
    }
  }

  private void require(boolean condition, String otherwise) {
    if (!condition) {
      throw problem(otherwise);
    }
  }

  private ArrowDataException problem(String what) {
    return new ArrowDataException(
        "An Arrow batch does not fit its schema: field \"%s\" (%s) has %s"
            .formatted(field.getName(), field.getType(), what));
  }
}

package io.udfdispatch.validation;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.nio.ByteBuffer;
import java.util.List;

/**
 * How a type's values lie in buffers, and which values it allows.
 *
 * @param width bytes per value or offset; for a fixed-size list, values per row
 * @param range a decimal's precision, or the units in a day for a time; otherwise 0
 * @param typeIds a union's, one for each child
 */
public record Layout(Shape shape, int width, long range, List<Integer> typeIds) {
  /** Types have the same shape if the same checks apply to them. */
  public enum Shape {
    NULL(0),
    BITS(2),
    SIGNED_INTEGER(2),
    DECIMAL(2),
    TIME(2),
    DATE64(2),
    /** Any other type whose values have a fixed width. */
    FIXED(2),
    BINARY(3),
    TEXT(3),
    BINARY_VIEW(2),
    TEXT_VIEW(2),
    LIST(2),
    MAP(2),
    LIST_VIEW(3),
    FIXED_LIST(1),
    STRUCT(1),
    SPARSE_UNION(1),
    DENSE_UNION(2),
    RUNS(0);

    private final int buffers;

    Shape(int buffers) {
      this.buffers = buffers;
    }

    Layout of(int width) {
      return of(width, 0);
    }

    Layout of(int width, long range) {
      return new Layout(this, width, range, List.of());
    }

    /** Without the data buffers of views, whose number each batch gives. */
    public int buffers() {
      return buffers;
    }

    /** Whether the first buffer is a bitmap of the rows that are not null. */
    public boolean hasValidity() {
      return buffers > 0 && this != SPARSE_UNION && this != DENSE_UNION;
    }

    public boolean hasViews() {
      return this == BINARY_VIEW || this == TEXT_VIEW;
    }

    private boolean hasOffsets() {
      return this == BINARY || this == TEXT || this == LIST || this == MAP;
    }
  }

  /**
   * Sets the single offset of a column without rows to 0. Some readers need that offset, but some
   * writers leave it out, and pyarrow leaves a stale one in an empty slice.
   */
  public void resetOffsetIfEmpty(int length, List<ByteBuffer> buffers) {
    if (length == 0 && shape.hasOffsets()) {
      buffers.set(1, ByteBuffer.allocate(width).order(LITTLE_ENDIAN));
    }
  }

  /** On Java 17, a call of a record's own equals can keep its bundle from being unloaded. */
  boolean isLike(Layout other) {
    return shape == other.shape
        && width == other.width
        && range == other.range
        && typeIds.equals(other.typeIds);
  }
}

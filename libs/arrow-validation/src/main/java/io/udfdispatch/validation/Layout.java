package io.udfdispatch.validation;

import java.util.List;

/**
 * How a type's values lie in buffers, which is all that a reader's safety depends on.
 *
 * @param width bytes per value or offset; for a fixed-size list, values per row
 * @param typeIds a union's, one for each child
 */
record Layout(Shape shape, int width, List<Integer> typeIds) {
  enum Shape {
    NULL(0),
    BITS(2),
    INTEGER(2),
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

    /** Without the data buffers of views, whose number each batch gives. */
    final int buffers;

    Shape(int buffers) {
      this.buffers = buffers;
    }

    Layout of(int width) {
      return new Layout(this, width, List.of());
    }

    boolean isUnion() {
      return this == SPARSE_UNION || this == DENSE_UNION;
    }

    boolean hasValidity() {
      return buffers > 0 && !isUnion();
    }

    boolean hasViews() {
      return this == BINARY_VIEW || this == TEXT_VIEW;
    }
  }

  /** On Java 17, a call of a record's own equals can keep its bundle from being unloaded. */
  boolean isLike(Layout other) {
    return shape == other.shape && width == other.width && typeIds.equals(other.typeIds);
  }
}

package io.udfdispatch.arrow;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.arrow.vector.TypeLayout;
import org.apache.arrow.vector.types.UnionMode;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * How the Arrow format lays a field out in buffers. An encoded field is laid out as its indices.
 *
 * @param width bytes per value, or per offset; for a fixed-size list, its size
 * @param children the fields that follow this one in a batch
 */
record Layout(Shape shape, int width, List<Field> children) {
  static final int VIEW_BYTES = 16;
  static final int INLINE_VIEW_BYTES = 12;

  enum Shape {
    NULL(0, false, 0),
    BITS(2, true, 0),
    FIXED(2, true, 0),
    BYTES(3, true, 0),
    BYTE_VIEWS(2, true, 0),
    LIST(2, true, 1),
    LIST_VIEW(3, true, 1),
    FIXED_LIST(1, true, 1),
    STRUCT(1, true, -1),
    SPARSE_UNION(1, false, -1),
    DENSE_UNION(2, false, -1),
    RUNS(0, false, 2);

    /** Not counting the variadic buffers of views. */
    final int buffers;

    final boolean hasValidity;

    /** Negative where any number will do. */
    final int children;

    Shape(int buffers, boolean hasValidity, int children) {
      this.buffers = buffers;
      this.hasValidity = hasValidity;
      this.children = children;
    }
  }

  static Layout of(Field field) {
    if (field.getDictionary() != null) {
      return new Layout(
          Shape.FIXED, field.getDictionary().getIndexType().getBitWidth() / 8, List.of());
    }
    ArrowType type = storageType(field);
    List<Field> children = field.getChildren();
    return switch (type.getTypeID()) {
      case Null -> new Layout(Shape.NULL, 0, children);
      case Bool -> new Layout(Shape.BITS, 0, children);
      case Utf8, Binary -> new Layout(Shape.BYTES, 4, children);
      case LargeUtf8, LargeBinary -> new Layout(Shape.BYTES, 8, children);
      case Utf8View, BinaryView -> new Layout(Shape.BYTE_VIEWS, VIEW_BYTES, children);
      case List, Map -> new Layout(Shape.LIST, 4, children);
      case LargeList -> new Layout(Shape.LIST, 8, children);
      case ListView -> new Layout(Shape.LIST_VIEW, 4, children);
      case LargeListView -> new Layout(Shape.LIST_VIEW, 8, children);
      case FixedSizeList ->
          new Layout(Shape.FIXED_LIST, ((ArrowType.FixedSizeList) type).getListSize(), children);
      case Struct -> new Layout(Shape.STRUCT, 0, children);
      case Union ->
          ((ArrowType.Union) type).getMode() == UnionMode.Dense
              ? new Layout(Shape.DENSE_UNION, 4, children)
              : new Layout(Shape.SPARSE_UNION, 0, children);
      case RunEndEncoded -> new Layout(Shape.RUNS, 0, children);
      case Decimal ->
          new Layout(Shape.FIXED, ((ArrowType.Decimal) type).getBitWidth() / 8, children);
      case FixedSizeBinary ->
          new Layout(Shape.FIXED, ((ArrowType.FixedSizeBinary) type).getByteWidth(), children);
      default ->
          new Layout(
              Shape.FIXED,
              TypeLayout.getTypeLayout(type).getBufferLayouts().get(1).getTypeBitWidth() / 8,
              children);
    };
  }

  static ArrowType storageType(Field field) {
    return field.getType() instanceof ArrowType.ExtensionType extension
        ? extension.storageType()
        : field.getType();
  }

  /** The type id of each of a union's children. */
  static List<Integer> typeIds(Field union) {
    int[] ids = ((ArrowType.Union) storageType(union)).getTypeIds();
    boolean implied = ids == null || ids.length == 0;
    return (implied ? IntStream.range(0, union.getChildren().size()) : IntStream.of(ids))
        .boxed()
        .toList();
  }
}

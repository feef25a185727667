package io.udfdispatch.arrow;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Locale;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.NullVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.ViewVarCharVector;
import org.apache.arrow.vector.complex.DenseUnionVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.ListViewVector;
import org.apache.arrow.vector.complex.RunEndEncodedVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.complex.UnionVector;
import org.apache.arrow.vector.types.Types;
import org.apache.arrow.vector.types.UnionMode;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;

/** A vector of three values for each way that Arrow lays values out. */
enum Samples {
  NULLS(new ArrowType.Null()),
  BITS(new ArrowType.Bool()),
  NUMBERS(new ArrowType.Int(64, true)),
  TEXT(new ArrowType.Utf8()),
  TEXT_VIEWS(new ArrowType.Utf8View()),
  LISTS(new ArrowType.List(), NUMBERS),
  LIST_VIEWS(new ArrowType.ListView(), NUMBERS),
  FIXED_LISTS(new ArrowType.FixedSizeList(1), TEXT),
  STRUCTS(new ArrowType.Struct(), TEXT, LISTS),
  SPARSE_UNIONS(
      new ArrowType.Union(UnionMode.Sparse, new int[] {Types.MinorType.BIGINT.ordinal()}), NUMBERS),
  DENSE_UNIONS(new ArrowType.Union(UnionMode.Dense, new int[] {0, 1}), NUMBERS, TEXT),
  RUNS(new ArrowType.RunEndEncoded(), NUMBERS, TEXT);

  private final ArrowType type;
  private final List<Samples> children;

  Samples(ArrowType type, Samples... children) {
    this.type = type;
    this.children = List.of(children);
  }

  Field field() {
    String name = this == NUMBERS ? "bigint" : name().toLowerCase(Locale.ROOT);
    return new Field(
        name, FieldType.nullable(type), children.stream().map(Samples::field).toList());
  }

  FieldVector vector(BufferAllocator allocator) {
    FieldVector vector = field().createVector(allocator);
    vector.allocateNew();
    fill(vector);
    return vector;
  }

  private void fill(FieldVector vector) {
    for (int i = 0; i < children.size(); i++) {
      children.get(i).fill(vector.getChildrenFromFields().get(i));
    }
    for (int row = 0; row < 3; row++) {
      set(vector, row);
    }
    vector.setValueCount(3);
  }

  /** The middle row is null, where the layout has nulls. */
  private static void set(FieldVector vector, int row) {
    byte[] text = ("text that is too long to be inlined " + row).getBytes(UTF_8);
    if (vector instanceof DenseUnionVector union) {
      union.setTypeId(row, (byte) (row / 2));
      union.setOffset(row, row % 2);
    } else if (vector instanceof UnionVector union) {
      union.setType(row, Types.MinorType.BIGINT);
    } else if (vector instanceof RunEndEncodedVector runs) {
      ((BigIntVector) runs.getRunEndsVector()).set(row, row + 1);
    } else if (row == 1 || vector instanceof NullVector) {
      vector.setNull(row);
    } else if (vector instanceof BitVector bits) {
      bits.set(row, row / 2);
    } else if (vector instanceof BigIntVector numbers) {
      numbers.set(row, Long.MAX_VALUE - row);
    } else if (vector instanceof VarCharVector strings) {
      strings.setSafe(row, text);
    } else if (vector instanceof ViewVarCharVector views) {
      views.setSafe(row, text);
    } else if (vector instanceof ListVector lists) {
      lists.startNewValue(row);
      lists.endValue(row, 1 + row / 2);
    } else if (vector instanceof ListViewVector views) {
      views.startNewValue(row);
      views.endValue(row, 1 + row / 2);
    } else if (vector instanceof FixedSizeListVector lists) {
      lists.setNotNull(row);
    } else {
      ((StructVector) vector).setIndexDefined(row);
    }
  }
}

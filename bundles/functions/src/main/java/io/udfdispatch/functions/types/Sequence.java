package io.udfdispatch.functions.types;

import io.udfdispatch.functions.wire.ColumnType;
import io.udfdispatch.functions.wire.ColumnType.Kind;
import io.udfdispatch.functions.wire.MisfitException;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A List, a Collection, a Set or an array. */
record Sequence(Class<?> type, Mapping element) implements Mapping {
  @Override
  public ColumnType column() {
    return ColumnType.nested(Kind.LIST, List.of(element.column().named("item")));
  }

  @Override
  public @Nullable Object toCell(@Nullable Object value) {
    if (value == null) {
      return null;
    }
    Object[] elements =
        value instanceof Collection<?> collection
            ? collection.toArray()
            : IntStream.range(0, Array.getLength(value))
                .mapToObj(index -> Array.get(value, index))
                .toArray();
    return converted(elements, element::toCell);
  }

  @Override
  public @Nullable Object fromCell(@Nullable Object cell) {
    if (cell == null) {
      return null;
    }
    if (!(cell instanceof List<?> cells)) {
      throw Scalar.misfit(cell, type);
    }
    @Nullable Object[] elements = converted(cells.toArray(), element::fromCell);
    if (type.isArray()) {
      Object array = Array.newInstance(type.getComponentType(), elements.length);
      for (int index = 0; index < elements.length; index++) {
        Array.set(array, index, elements[index]);
      }
      return array;
    }
    return type == Set.class
        ? Collections.unmodifiableSet(new LinkedHashSet<>(Arrays.asList(elements)))
        : Collections.unmodifiableList(Arrays.asList(elements));
  }

  private static @Nullable Object[] converted(
      @Nullable Object[] elements, UnaryOperator<@Nullable Object> convert) {
    @Nullable Object[] converted = new Object[elements.length];
    for (int index = 0; index < elements.length; index++) {
      try {
        converted[index] = convert.apply(elements[index]);
      } catch (MisfitException misfit) {
        throw misfit.below("[" + index + "]");
      }
    }
    return converted;
  }
}

package io.udfdispatch.functions.types;

import io.udfdispatch.functions.wire.ColumnType;
import io.udfdispatch.functions.wire.ColumnType.Kind;
import io.udfdispatch.functions.wire.MisfitException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A Map, whose entries keep their order. */
record MapMapping(Mapping keys, Mapping values) implements Mapping {
  @Override
  public ColumnType column() {
    List<ColumnType> parts = List.of(keys.column().named("key"), values.column().named("value"));
    return ColumnType.nested(
        Kind.MAP, List.of(ColumnType.nested(Kind.STRUCT, parts).named("entries")));
  }

  @Override
  public @Nullable Object toCell(@Nullable Object value) {
    return value == null
        ? null
        : ((Map<?, ?>) value).entrySet().stream().map(this::toEntry).toArray();
  }

  private @Nullable Object[] toEntry(Map.Entry<?, ?> entry) {
    if (entry.getKey() == null) {
      throw new MisfitException("has a key that is null");
    }
    try {
      return new Object[] {keys.toCell(entry.getKey()), values.toCell(entry.getValue())};
    } catch (MisfitException misfit) {
      throw misfit.below("[" + entry.getKey() + "]");
    }
  }

  @Override
  public @Nullable Object fromCell(@Nullable Object cell) {
    if (cell == null) {
      return null;
    }
    if (!(cell instanceof Map<?, ?> entries)) {
      throw Scalar.misfit(cell, Map.class);
    }
    Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
    entries.forEach(
        (key, value) -> {
          try {
            map.put(keys.fromCell(key), values.fromCell(value));
          } catch (MisfitException misfit) {
            throw misfit.below("[" + key + "]");
          }
        });
    return Collections.unmodifiableMap(map);
  }
}

package io.udfdispatch.functions.types;

import io.udfdispatch.functions.wire.ColumnType;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An Optional, which is null when it is empty. */
record OptionalMapping(Mapping inner) implements Mapping {
  @Override
  public Mapping unwrapped() {
    return inner;
  }

  @Override
  public ColumnType column() {
    return inner.column().with(Dialect.OPTIONAL_KEY, "true");
  }

  @Override
  public @Nullable Object toCell(@Nullable Object value) {
    return value == null ? null : inner.toCell(((Optional<?>) value).orElse(null));
  }

  @Override
  public Object fromCell(@Nullable Object cell) {
    return Optional.ofNullable(inner.fromCell(cell));
  }
}

package io.udfdispatch.functions.types;

import io.udfdispatch.functions.wire.BatchWriter;
import io.udfdispatch.functions.wire.Cells;
import io.udfdispatch.functions.wire.ColumnType;
import io.udfdispatch.functions.wire.MisfitException;
import org.jspecify.annotations.Nullable;

/** One Java type as a column. Immutable. Both directions throw {@link MisfitException}. */
public interface Mapping {
  ColumnType column();

  /** A copy of the value, as the cell that {@link BatchWriter} takes. */
  @Nullable Object toCell(@Nullable Object value);

  /** The value, from what {@link Cells} has read. */
  @Nullable Object fromCell(@Nullable Object cell);

  /** That of an Optional's contents, or else this one. */
  default Mapping unwrapped() {
    return this;
  }
}

package io.udfdispatch.functions.codec;

import io.udfdispatch.api.InputBatch;
import io.udfdispatch.functions.calls.Codec;
import io.udfdispatch.functions.types.Dialect;
import io.udfdispatch.functions.types.Mapping;
import io.udfdispatch.functions.types.Mappings;
import io.udfdispatch.functions.types.RecordMapping;
import io.udfdispatch.functions.wire.BatchWriter;
import io.udfdispatch.functions.wire.ColumnType;
import io.udfdispatch.functions.wire.MisfitException;
import io.udfdispatch.functions.wire.OutputMessages;
import io.udfdispatch.functions.wire.SchemaWriter;
import io.udfdispatch.validation.Addition;
import java.io.Reader;
import java.lang.reflect.Type;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Each call is one row. A record's components are its columns, and any other value is one. */
public final class ValueCodec implements Codec {
  private final String function;
  private final Dialect dialect;
  private final Mapping input;
  private final Mapping output;
  private final List<ColumnType> columns;
  private final Optional<ByteBuffer> declared;

  /**
   * Throws IllegalArgumentException for a type that has no mapping.
   *
   * @param declared the output's schema, if the user has given one
   */
  public ValueCodec(
      String function, Type input, Type output, Dialect dialect, Optional<ByteBuffer> declared) {
    this.function = function;
    this.dialect = dialect;
    this.input = Mappings.of(input, dialect);
    this.output = Mappings.of(output, dialect);
    this.declared = declared;
    columns = columnsOf(this.input, "value");
  }

  private static List<ColumnType> columnsOf(Mapping row, String name) {
    return row instanceof RecordMapping
        ? row.column().children()
        : List.of(row.column().named(name).with(Dialect.WHOLE_KEY, "true"));
  }

  public byte[] inputSchema() {
    return SchemaWriter.write(columns);
  }

  /** What to declare to a worker that does not infer it. */
  public byte[] outputSchema() {
    return SchemaWriter.write(
        dialect == Dialect.PYTHON_ROWS
            ? List.of(
                output.column().named("result"), ColumnType.of(ColumnType.Kind.TEXT).named("error"))
            : columnsOf(output, "result"));
  }

  @Override
  public Packed pack(@Nullable Object value) {
    try {
      Object cell = input.toCell(value);
      Object row = input instanceof RecordMapping ? cell : new Object[] {cell};
      if (row == null) {
        throw new MisfitException("is null");
      }
      return new Packed(row, BatchWriter.bytesOf(row));
    } catch (MisfitException misfit) {
      throw Codec.refusal(function, misfit.describe("input")).build();
    } catch (RuntimeException thrown) {
      // As from a list that another thread changes, or that holds another type than it says.
      throw Codec.refusal(function, "its input threw " + thrown).cause(thrown).build();
    }
  }

  @Override
  public InputBatch batch(List<Packed> inputs) {
    Object[] rows = new Object[inputs.size()];
    for (int row = 0; row < rows.length; row++) {
      rows[row] = inputs.get(row).content();
    }
    return new BatchWriter(columns, rows);
  }

  @Override
  public Reader reader(Set<Addition> agreed) {
    Optional<ByteBuffer> schema =
        agreed.contains(Addition.INFER_OUTPUT_SCHEMA)
            ? Optional.empty()
            : declared.or(() -> Optional.of(ByteBuffer.wrap(outputSchema())));
    return new ValueReader(
        function,
        output,
        columns.stream().map(ColumnType::name).toList(),
        new OutputMessages(schema, agreed),
        dialect);
  }
}

package io.udfdispatch.functions.wire;

import io.udfdispatch.validation.Addition;
import io.udfdispatch.validation.Batch;
import io.udfdispatch.validation.Direction;
import io.udfdispatch.validation.InvalidArrowException;
import io.udfdispatch.validation.Message;
import io.udfdispatch.validation.SchemaReader;
import io.udfdispatch.validation.StreamReader;
import io.udfdispatch.validation.ValueRules;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Checks and parses the output of one session, in its order. Not thread-safe. */
public final class OutputMessages {
  private final StreamReader reader;
  private List<ColumnType> columns;

  /** Without a declared schema, the worker must have agreed to send its own. */
  public OutputMessages(Optional<ByteBuffer> declared, Set<Addition> agreed) {
    Optional<Message> schema = declared.map(Message::read);
    reader =
        new StreamReader(
            schema.map(SchemaReader::read).orElse(List.of()), Direction.OUTPUT, agreed);
    columns = schema.map(SchemaTypes::of).orElse(List.of());
  }

  /**
   * The batch, which points into the message. Empty for a schema.
   *
   * @throws InvalidArrowException if the message is malformed
   */
  public Optional<Batch> next(ByteBuffer bytes) {
    Message message = reader.next(bytes);
    if (message.kind() == Message.Kind.SCHEMA) {
      columns = SchemaTypes.of(message);
      return Optional.empty();
    }
    Batch batch = reader.readBody(message, null);
    ValueRules.check(batch);
    return Optional.of(batch);
  }

  /** Of the latest batch. */
  public List<ColumnType> columns() {
    return columns;
  }
}

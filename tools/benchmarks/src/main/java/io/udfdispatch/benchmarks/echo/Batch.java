package io.udfdispatch.benchmarks.echo;

import io.udfdispatch.api.InputBatch;
import io.udfdispatch.arrow.BatchEncoder;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider.MapDictionaryProvider;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** One Arrow batch of a bigint column, whose last value numbers the message. For one thread. */
public final class Batch {
  static final Schema SCHEMA =
      new Schema(List.of(Field.notNullable("n", new ArrowType.Int(Long.SIZE, true))));

  /** Reading every answer whole would cost the fastest sides more than their work does. */
  private static final int COMPARED_ONE_IN = 64;

  private final int bytes;
  private final ByteBuffer message;

  /** The values take up this many bytes. */
  public Batch(int bytes) {
    this.bytes = bytes;
    int rows = bytes / Long.BYTES;
    try (BufferAllocator allocator = new RootAllocator();
        VectorSchemaRoot root = VectorSchemaRoot.create(SCHEMA, allocator)) {
      for (int row = 0; row < rows; row++) {
        ((BigIntVector) root.getVector(0)).setSafe(row, row);
      }
      root.setRowCount(rows);
      InputBatch batch =
          BatchEncoder.forInput(Set.of()).encode(root, new MapDictionaryProvider()).get(0);
      message = ByteBuffer.allocate(batch.size());
      batch.writeTo(message.duplicate());
    }
  }

  public static byte[] schema() {
    return SCHEMA.serializeAsMessage();
  }

  public int bytes() {
    return bytes;
  }

  /** Valid until the next call. */
  public ByteBuffer message(long number) {
    return message.putLong(message.limit() - Long.BYTES, number).duplicate();
  }

  /** Checks every answer's number, and all the values of the first and of every 64th. */
  public void check(ByteBuffer answer, long number) {
    if (answer.remaining() < bytes
        || answer.slice().getLong(answer.remaining() - Long.BYTES) != number
        || (number % COMPARED_ONE_IN == 0 && !otherValues(answer).equals(otherValues(message)))) {
      throw new IllegalStateException("Answer " + number + " is not the batch that was sent.");
    }
  }

  private ByteBuffer otherValues(ByteBuffer whole) {
    return whole.slice(whole.limit() - bytes, bytes - Long.BYTES);
  }
}

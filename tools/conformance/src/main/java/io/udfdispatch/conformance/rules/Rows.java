package io.udfdispatch.conformance.rules;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import io.udfdispatch.arrow.BatchDecoder;
import io.udfdispatch.arrow.Schemas;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.WriteChannel;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * The check's data in Arrow's format. It has the one text column {@code _0}, so that a scalar
 * function can echo it as well as a function of batches. An empty value stands for null.
 */
final class Rows {
  private static final Schema COLUMNS =
      new Schema(List.of(Field.nullable("_0", ArrowType.Utf8.INSTANCE)));

  static final ByteString SCHEMA = ByteString.copyFrom(Schemas.encode(COLUMNS));

  private static final long MAX_DECODED_BYTES = 256L << 20;

  private Rows() {}

  static ByteString encode(List<Optional<String>> rows) {
    try (BufferAllocator allocator = new RootAllocator();
        VectorSchemaRoot root = VectorSchemaRoot.create(COLUMNS, allocator)) {
      VarCharVector column = (VarCharVector) root.getVector(0);
      column.allocateNew();
      for (int row = 0; row < rows.size(); row++) {
        if (rows.get(row).isPresent()) {
          column.setSafe(row, rows.get(row).orElseThrow().getBytes(UTF_8));
        }
      }
      root.setRowCount(rows.size());
      ByteString.Output bytes = ByteString.newOutput();
      try (ArrowRecordBatch batch = new VectorUnloader(root).getRecordBatch()) {
        MessageSerializer.serialize(new WriteChannel(Channels.newChannel(bytes)), batch);
      }
      return bytes.toByteString();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Throws if the message is no record batch of the schema, or has more rows than the limit. */
  static List<Optional<String>> decode(ByteString message, int maxRows) {
    try (BufferAllocator allocator = new RootAllocator(MAX_DECODED_BYTES);
        BatchDecoder decoder = BatchDecoder.forOutput(COLUMNS, Set.of(), allocator);
        VectorSchemaRoot root = decoder.decode(message.asReadOnlyByteBuffer()).orElseThrow()) {
      if (root.getRowCount() > maxRows) {
        throw new IllegalArgumentException("It has far more rows than were sent");
      }
      VarCharVector column = (VarCharVector) root.getVector(0);
      return IntStream.range(0, root.getRowCount())
          .mapToObj(row -> Optional.ofNullable(column.get(row)))
          .map(value -> value.map(bytes -> new String(bytes, UTF_8)))
          .toList();
    }
  }
}

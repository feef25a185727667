package io.udfdispatch.arrow;

import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.InputBatch;
import io.udfdispatch.validation.Addition;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.junit.jupiter.api.AfterEach;

/** Builds batches and carries messages, and fails a test that leaves memory allocated. */
abstract class Wire {
  static final Set<Addition> PLAIN = Set.of();
  static final Set<Addition> ENCODED = Set.of(Addition.DICTIONARIES);

  final BufferAllocator allocator = new RootAllocator();
  final DictionaryProvider.MapDictionaryProvider dictionaries =
      new DictionaryProvider.MapDictionaryProvider();
  private final List<AutoCloseable> owned = new ArrayList<>();

  @AfterEach
  void nothingLeaks() throws Exception {
    for (AutoCloseable closeable : owned) {
      closeable.close();
    }
    allocator.close();
  }

  <T extends AutoCloseable> T own(T closeable) {
    owned.add(closeable);
    return closeable;
  }

  VectorSchemaRoot batch(Samples sample) {
    return new VectorSchemaRoot(List.of(sample.field()), List.of(own(sample.vector(allocator))));
  }

  /** A column of indices into {@code values}, which becomes the dictionary with this id. */
  IntVector encoded(long id, FieldVector values, Integer... indices) {
    DictionaryEncoding encoding = new DictionaryEncoding(id, false, new ArrowType.Int(32, true));
    dictionaries.put(new Dictionary(values, encoding));
    IntVector vector =
        own(new IntVector("e", new FieldType(true, encoding.getIndexType(), encoding), allocator));
    for (int row = 0; row < indices.length; row++) {
      if (indices[row] != null) {
        vector.setSafe(row, indices[row]);
      }
    }
    vector.setValueCount(indices.length);
    return vector;
  }

  /** The message, written over leftovers, in an unaligned and read-only buffer. */
  static ByteBuffer bytes(InputBatch message, int leftover) {
    byte[] array = new byte[message.size() + 3];
    Arrays.fill(array, (byte) leftover);
    ByteBuffer target = ByteBuffer.wrap(array).position(3);
    message.writeTo(target);
    assertThat(target.hasRemaining()).isFalse();
    return target.position(3).asReadOnlyBuffer();
  }

  List<ByteBuffer> encode(BatchEncoder encoder, VectorSchemaRoot batch) {
    return encoder.encode(batch, dictionaries).stream().map(message -> bytes(message, -1)).toList();
  }

  /** The values of the last message's first column, with dictionaries decoded. */
  List<Object> decode(BatchDecoder decoder, List<ByteBuffer> messages) {
    Optional<VectorSchemaRoot> last = Optional.empty();
    for (ByteBuffer message : messages) {
      last = decoder.decode(message).map(this::own);
    }
    return values(own(Dictionaries.decode(last.orElseThrow(), decoder.dictionaries(), allocator)));
  }

  static List<Object> values(VectorSchemaRoot batch) {
    return IntStream.range(0, batch.getRowCount()).mapToObj(batch.getVector(0)::getObject).toList();
  }
}

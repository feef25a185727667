package io.udfdispatch.arrow;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.flatbuffers.FlatBufferBuilder;
import io.udfdispatch.fixtures.Fuzz;
import io.udfdispatch.validation.Column;
import io.udfdispatch.validation.ParsedField;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.arrow.compression.CommonsCompressionFactory;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.Timestamp;
import org.apache.arrow.flatbuf.Type;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.compression.CompressionCodec;
import org.apache.arrow.vector.compression.CompressionUtil.CodecType;
import org.apache.arrow.vector.ipc.WriteChannel;
import org.apache.arrow.vector.ipc.message.ArrowDictionaryBatch;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.IpcOption;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Any bytes give batches or a clear error, never a hang, a huge allocation or a leak. */
class MessagePropertyTest extends Wire {
  private static final int ROUNDS = Integer.getInteger("rounds", 3_000);
  private static final long MAX_BYTES = 16 << 20;

  /** Each input is read twice. */
  private final Fuzz fuzz = new Fuzz(ArrowDataException.class, 2 * MAX_BYTES);

  @Test
  void noiseIsRefusedInPlaceOfASchemaOrABatch() {
    byte[] schema = array(Schemas.encode(batch(Samples.STRUCTS).getSchema()));

    int refused =
        fuzz.refusals(
            ROUNDS,
            random -> {
              byte[] noise = Fuzz.noise(random);
              byte[] message = random.nextBoolean() ? noise : framed(ByteBuffer.wrap(noise));
              return reading(random.nextBoolean() ? List.of(message) : List.of(schema, message));
            });

    assertThat(refused).isEqualTo(ROUNDS);
  }

  @ParameterizedTest
  @EnumSource
  void aDamagedBatchIsReadOrRefused(Samples sample) {
    damage(stream(batch(sample)));
  }

  @ParameterizedTest
  @EnumSource
  void aDamagedDictionaryOrDeltaIsReadOrRefused(Samples sample) throws IOException {
    VectorSchemaRoot values = batch(sample);
    List<byte[]> messages =
        stream(VectorSchemaRoot.of(encoded(1, values.getVector(0), 2, 0, null)));
    ByteArrayOutputStream delta = new ByteArrayOutputStream();
    ArrowRecordBatch more = own(new VectorUnloader(values).getRecordBatch());
    MessageSerializer.serialize(channel(delta), new ArrowDictionaryBatch(1, more, true));
    messages.add(2, delta.toByteArray());

    damage(messages);
  }

  @ParameterizedTest
  @EnumSource(names = {"LZ4_FRAME", "ZSTD"})
  void aDamagedCompressedBatchIsReadOrRefused(CodecType type) throws IOException {
    BigIntVector numbers = own(new BigIntVector("n", allocator));
    for (int row = 0; row < 100; row++) {
      numbers.setSafe(row, row % 7);
    }
    numbers.setValueCount(100);
    VectorSchemaRoot batch = VectorSchemaRoot.of(numbers);
    CompressionCodec codec = CommonsCompressionFactory.INSTANCE.createCodec(type);
    ByteArrayOutputStream message = new ByteArrayOutputStream();
    MessageSerializer.serialize(
        channel(message), own(new VectorUnloader(batch, true, codec, true).getRecordBatch()));

    damage(List.of(stream(batch).get(0), message.toByteArray()));
  }

  @Test
  void aDamagedSchemaIsReadOrRefused() {
    Field key = Field.notNullable("key", new ArrowType.Utf8());
    Field price = Field.nullable("value", new ArrowType.Decimal(5, 2, 32));
    Field entries =
        new Field("entries", FieldType.notNullable(new ArrowType.Struct()), List.of(key, price));
    Map<String, String> uuid =
        Map.of(ArrowType.ExtensionType.EXTENSION_METADATA_KEY_NAME, "arrow.uuid");
    List<Field> fields =
        List.of(
            new Field("map", FieldType.nullable(new ArrowType.Map(false)), List.of(entries)),
            new Field(
                "id", new FieldType(true, new ArrowType.FixedSizeBinary(16), null, uuid), null),
            Field.nullable("at", new ArrowType.Timestamp(TimeUnit.MICROSECOND, "UTC")),
            Field.nullable("time", new ArrowType.Time(TimeUnit.SECOND, 32)),
            Field.nullable("wide", new ArrowType.Decimal(40, 2, 256)));

    for (Field field : fields) {
      damage(List.of(array(Schemas.encode(new Schema(List.of(field), Map.of("by", "a test"))))));
    }
  }

  /** No chance change makes a table that is large, and pointed at many times. */
  @Test
  void aTimeZoneThatEveryFieldSharesIsNotCopiedForEach() {
    FlatBufferBuilder builder = new FlatBufferBuilder();
    int type =
        Timestamp.createTimestamp(builder, (short) 0, builder.createString("z".repeat(20_000)));
    int[] fields = new int[5_000];
    Arrays.fill(
        fields,
        org.apache.arrow.flatbuf.Field.createField(
            builder, 0, true, Type.Timestamp, type, 0, 0, 0));
    int vector = org.apache.arrow.flatbuf.Schema.createFieldsVector(builder, fields);
    int schema = org.apache.arrow.flatbuf.Schema.createSchema(builder, (short) 0, vector, 0, 0);
    byte[] message =
        framed(
            MessageSerializer.serializeMessage(
                builder, MessageHeader.Schema, schema, 0, IpcOption.DEFAULT));

    assertThat(fuzz.refusals(1, random -> reading(List.of(message)))).isOne();
  }

  @Test
  void rowsThatNoBytesStandForGetNoHugeBitmap() {
    List<Field> fields = List.of(Field.nullable("empty", new ArrowType.Struct()));
    int rows = Integer.MAX_VALUE - 7;
    ParsedField field = Schemas.parse(new Schema(fields)).get(0);
    Column structs = new Column(field, rows, 0, List.of(ByteBuffer.allocate(0)), List.of());
    List<byte[]> messages =
        List.of(
            array(Schemas.encode(new Schema(fields))),
            array(Schemas.bytes(OutgoingMessage.batch(rows, List.of(structs)))));

    assertThat(fuzz.refusals(1, random -> reading(messages))).isOne();
  }

  private void damage(List<byte[]> intact) {
    reading(intact).run();

    int refused =
        fuzz.refusals(
            ROUNDS,
            random -> {
              List<byte[]> messages = new ArrayList<>(intact);
              int victim = random.nextInt(messages.size());
              messages.set(victim, Fuzz.mutate(messages.get(victim), random));
              return reading(messages);
            });

    // Damage must both get past the first checks, and be noticed.
    assertThat(refused).isBetween(ROUNDS / 10, ROUNDS - ROUNDS / 50);
  }

  /** Reads at the cheap level, and then at the full level. */
  private Runnable reading(List<byte[]> messages) {
    return () -> {
      read(messages, decoder -> decoder);
      read(messages, BatchDecoder::checkingValues);
    };
  }

  private void read(List<byte[]> messages, UnaryOperator<BatchDecoder> level) {
    BufferAllocator own = allocator.newChildAllocator("decoder", 0, Long.MAX_VALUE);
    try (BatchDecoder decoder = level.apply(BatchDecoder.forInput(null, ENCODED, own))) {
      for (byte[] message : messages) {
        decoder.decode(ByteBuffer.wrap(message)).ifPresent(VectorSchemaRoot::close);
      }
      decoder.emptyBatch().ifPresent(VectorSchemaRoot::close);
    } finally {
      assertThat(own.getPeakMemoryAllocation()).as("Arrow's peak").isLessThan(MAX_BYTES);
      own.close();
    }
  }

  /** The schema, any dictionary, and the batch. */
  private List<byte[]> stream(VectorSchemaRoot batch) {
    Stream<ByteBuffer> messages = encode(BatchEncoder.forInput(ENCODED), batch).stream();
    return new ArrayList<>(messages.map(MessagePropertyTest::array).toList());
  }

  private static byte[] framed(ByteBuffer metadata) {
    return ByteBuffer.allocate(8 + metadata.remaining())
        .putInt(MessageSerializer.IPC_CONTINUATION_TOKEN)
        .putInt(Integer.reverseBytes(metadata.remaining()))
        .put(metadata)
        .array();
  }

  private static byte[] array(ByteBuffer message) {
    return ByteBuffer.allocate(message.remaining()).put(message).array();
  }

  private static WriteChannel channel(ByteArrayOutputStream bytes) {
    return new WriteChannel(Channels.newChannel(bytes));
  }
}

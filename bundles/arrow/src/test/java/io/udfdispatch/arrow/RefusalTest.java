package io.udfdispatch.arrow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.flatbuffers.FlatBufferBuilder;
import io.udfdispatch.validation.Addition;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.apache.arrow.flatbuf.KeyValue;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.vector.FixedSizeBinaryVector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.UnionMode;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RefusalTest extends Wire {
  private static Schema schema(Field... fields) {
    return new Schema(List.of(fields));
  }

  @Test
  void mismatchNamesFieldExpectedAndActual() {
    Field number = Field.nullable("a", new ArrowType.Int(64, true));
    Field text = Field.nullable("b", new ArrowType.Utf8());
    assertThatThrownBy(() -> Schemas.requireMatch(schema(number, text), schema(text, number)))
        .hasMessageEndingWith("column 1 should be \"a\" Int(64, true), but is \"b\" Utf8");
    assertThatThrownBy(() -> Schemas.requireMatch(schema(number), schema(number, text)))
        .hasMessageEndingWith("column 2 should be absent, but is \"b\" Utf8");
  }

  @Test
  void nameOfAListsElementsDoesNotCount() {
    Field item = Field.nullable("item", new ArrowType.Int(64, true));
    Schema declared = schema(Schemas.withChildren(Samples.LISTS.field(), List.of(item)));
    assertThat(encode(BatchEncoder.forOutput(declared, PLAIN), batch(Samples.LISTS))).hasSize(1);
  }

  @Test
  void nullInADeclaredNonNullFieldIsRefusedAtBothEnds() {
    Schema declared = schema(Field.notNullable("text", new ArrowType.Utf8()));
    VectorSchemaRoot batch = batch(Samples.TEXT);
    String message = "field \"text\" should have no nulls, but has 1";
    assertThatThrownBy(() -> encode(BatchEncoder.forOutput(declared, PLAIN), batch))
        .hasMessageEndingWith(message);
    BatchDecoder decoder = own(BatchDecoder.forOutput(declared, PLAIN, allocator));
    assertThatThrownBy(() -> decode(decoder, encode(BatchEncoder.forOutput(null, PLAIN), batch)))
        .hasMessageEndingWith(message);
  }

  @Test
  void forgottenValueCountNamesTheRepair() {
    VectorSchemaRoot batch = batch(Samples.TEXT).addVector(1, own(new IntVector("tip", allocator)));
    assertThatThrownBy(() -> encode(BatchEncoder.forInput(PLAIN), batch))
        .hasMessageContainingAll("\"tip\" has 0 values in a batch of 3", "setValueCount");
  }

  @ParameterizedTest
  @ValueSource(ints = {32, 64})
  void narrowDecimalIsCarriedUnchangedButRefusedByNameForReading(int bits) {
    Field price = Field.nullable("d", new ArrowType.Decimal(5, 2, bits));
    Schema schema =
        Schemas.decode(
            Schemas.encode(
                schema(
                    new Field("s", FieldType.nullable(new ArrowType.Struct()), List.of(price)))));
    assertThat(schema.getFields().get(0).getChildren()).containsExactly(price);
    byte[] value = Arrays.copyOf(new byte[] {57, 48}, bits / 8);

    try (BatchDecoder decoder = BatchDecoder.forInput(schema, PLAIN, allocator);
        VectorSchemaRoot batch = decoder.emptyBatch().orElseThrow()) {
      StructVector struct = (StructVector) batch.getVector(0);
      struct.setIndexDefined(1);
      ((FixedSizeBinaryVector) struct.getChild("d")).setSafe(1, value);
      batch.setRowCount(2);
      assertThat(Schemas.of(batch, Dictionaries.none())).isEqualTo(schema);
      ByteBuffer message =
          Schemas.bytes(BatchEncoder.forInput(PLAIN).encode(batch, Dictionaries.none()).get(0));
      try (VectorSchemaRoot copy = decoder.decode(message).orElseThrow()) {
        assertThat(((StructVector) copy.getVector(0)).getChild("d").getObject(1)).isEqualTo(value);
      }
    }
    assertThatThrownBy(() -> Schemas.requireReadable(schema))
        .hasMessageContaining("Field \"d\" has type decimal" + bits);
  }

  @Test
  void aTypeThatArrowJavaHasNoVectorForIsRefusedByName() {
    Field empty = Field.nullable("empty", new ArrowType.FixedSizeBinary(0));
    FieldType lastId = FieldType.nullable(new ArrowType.Union(UnionMode.Dense, new int[] {127}));
    Field union = new Field("union", lastId, List.of(Samples.TEXT.field()));

    for (Field field : List.of(empty, union)) {
      assertThatThrownBy(() -> Schemas.decode(Schemas.encode(schema(field))))
          .hasMessageContainingAll(field.getName(), "which Arrow Java does not support");
    }
  }

  @Test
  void aDecimalWithMoreDigitsThanItsWidthHoldsIsRefusedByName() {
    Schema schema = schema(Field.nullable("d", new ArrowType.Decimal(39, 0, 128)));

    assertThatThrownBy(() -> Schemas.decode(Schemas.encode(schema)))
        .isInstanceOf(ArrowDataException.class)
        .hasMessageEndingWith("field \"d\" has the impossible type decimal128(39, 0)");
  }

  @Test
  void aLaterBatchOfAnotherSchemaIsRefusedEachTime() {
    BatchEncoder encoder = BatchEncoder.forInput(PLAIN);
    encode(encoder, batch(Samples.TEXT));

    for (int attempt = 0; attempt < 2; attempt++) {
      assertThatThrownBy(() -> encode(encoder, batch(Samples.BITS)))
          .hasMessageStartingWith("The schema changed after the first batch");
    }
  }

  @Test
  void messageOutOfPlaceIsNamed() {
    VectorSchemaRoot batch = batch(Samples.TEXT);
    BatchDecoder decoder =
        own(BatchDecoder.forOutput(null, Set.of(Addition.INFER_OUTPUT_SCHEMA), allocator));
    assertThatThrownBy(() -> decode(decoder, encode(BatchEncoder.forInput(PLAIN), batch)))
        .hasMessage("Malformed Arrow message: a schema is due, but the message is a batch");
  }

  @Test
  void secondBatchInOneMessageIsNotDropped() {
    VectorSchemaRoot batch = batch(Samples.TEXT);
    ByteBuffer one = encode(BatchEncoder.forInput(PLAIN), batch).get(0);
    ByteBuffer two = ByteBuffer.allocate(2 * one.remaining()).put(one.duplicate()).put(one).flip();
    assertThatThrownBy(
            () -> own(BatchDecoder.forInput(batch.getSchema(), PLAIN, allocator)).decode(two))
        .hasMessageContaining("exactly one IPC message");
  }

  @ParameterizedTest
  @CsvSource({
    "2, any, version is V3",
    "5, any, version is V6",
    "3, ARROW:experimental_compression, Arrow 0.17"
  })
  void versionThatWouldBeMisreadIsRefusedByName(short version, String key, String refusal) {
    FlatBufferBuilder builder = new FlatBufferBuilder();
    int entry =
        KeyValue.createKeyValue(builder, builder.createString(key), builder.createString("lz4"));
    int entries = Message.createCustomMetadataVector(builder, new int[] {entry});
    int header = schema().getSchema(builder);
    builder.finish(
        Message.createMessage(builder, version, MessageHeader.Schema, header, 0, entries));
    ByteBuffer metadata = builder.dataBuffer();
    ByteBuffer message =
        ByteBuffer.allocate(8 + metadata.remaining())
            .putInt(MessageSerializer.IPC_CONTINUATION_TOKEN)
            .putInt(Integer.reverseBytes(metadata.remaining()))
            .put(metadata)
            .flip();

    assertThatThrownBy(() -> Schemas.decode(message)).hasMessageContaining(refusal);
  }
}

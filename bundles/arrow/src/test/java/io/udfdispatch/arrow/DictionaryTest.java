package io.udfdispatch.arrow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.ipc.WriteChannel;
import org.apache.arrow.vector.ipc.message.ArrowDictionaryBatch;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class DictionaryTest extends Wire {
  private final BatchEncoder encoder = BatchEncoder.forInput(ENCODED);
  private final BatchDecoder decoder = own(BatchDecoder.forInput(null, ENCODED, allocator));

  @ParameterizedTest
  @EnumSource
  void everyLayoutIsDecodedUnlessDictionariesAreAgreed(Samples sample) {
    VectorSchemaRoot entries = batch(sample);
    List<Object> values = values(entries);
    VectorSchemaRoot batch =
        VectorSchemaRoot.of(encoded(1, entries.getVector(0), 2, null, 0, 2, 1));
    Schema plain = Schemas.plain(Schemas.of(batch, dictionaries));
    List<ByteBuffer> messages = encode(BatchEncoder.forInput(PLAIN), batch);
    assertThat(messages).hasSize(1);
    assertThat(decode(own(BatchDecoder.forInput(plain, PLAIN, allocator)), messages))
        .containsExactly(values.get(2), null, values.get(0), values.get(2), values.get(1));
  }

  @ParameterizedTest
  @EnumSource
  void deltaIsAppendedInEveryLayout(Samples sample) throws IOException {
    VectorSchemaRoot entries = batch(sample);
    List<Object> values = values(entries);
    List<ByteBuffer> messages =
        new ArrayList<>(
            encode(encoder, VectorSchemaRoot.of(encoded(1, entries.getVector(0), 5, 0, 3))));
    ByteArrayOutputStream delta = new ByteArrayOutputStream();
    MessageSerializer.serialize(
        new WriteChannel(Channels.newChannel(delta)),
        own(new ArrowDictionaryBatch(1, new VectorUnloader(entries).getRecordBatch(), true)));
    messages.add(2, ByteBuffer.wrap(delta.toByteArray()));
    assertThat(decode(decoder, messages))
        .containsExactly(values.get(2), values.get(0), values.get(0));
  }

  @Test
  void dictionaryIsSentAgainOnlyWhenItChanges() {
    BigIntVector entries = (BigIntVector) batch(Samples.NUMBERS).getVector(0);
    VectorSchemaRoot batch = VectorSchemaRoot.of(encoded(1, entries, 0));
    assertThat(decode(decoder, encode(encoder, batch))).containsExactly(Long.MAX_VALUE);
    assertThat(encode(encoder, batch)).hasSize(1);
    entries.set(0, 4);
    assertThat(decode(decoder, encode(encoder, batch))).containsExactly(4L);
  }

  @Test
  void dictionaryInsideADictionaryIsResolved() {
    BigIntVector entries = (BigIntVector) batch(Samples.NUMBERS).getVector(0);
    Field inner = encoded(1, entries).getField();
    Field field = new Field("s", FieldType.nullable(new ArrowType.Struct()), List.of(inner));
    StructVector structs = (StructVector) own(field.createVector(allocator));
    structs.setIndexDefined(0);
    ((IntVector) structs.getChild("e")).setSafe(0, 2);
    structs.setValueCount(1);
    VectorSchemaRoot batch = VectorSchemaRoot.of(encoded(2, structs, null, 0));
    assertThat(decode(decoder, encode(encoder, batch)))
        .containsExactly(null, Map.of("e", Long.MAX_VALUE - 2));
    entries.set(2, 4);
    List<ByteBuffer> messages = encode(encoder, batch);
    assertThat(messages).as("both dictionaries and the batch").hasSize(3);
    assertThat(decode(decoder, messages)).containsExactly(null, Map.of("e", 4L));
  }

  @Test
  void indexOutsideItsDictionaryIsRefusedAtBothEnds() {
    VectorSchemaRoot batch = VectorSchemaRoot.of(encoded(1, batch(Samples.TEXT).getVector(0), 3));
    String message = "field \"e\" has the index 3, into a dictionary of 3";
    assertThatThrownBy(() -> encode(BatchEncoder.forInput(PLAIN), batch))
        .hasMessageEndingWith(message);
    assertThatThrownBy(() -> encode(encoder, batch).forEach(decoder::decode))
        .hasMessageEndingWith(message);
  }

  @Test
  void missingDictionaryIsNamed() {
    VectorSchemaRoot batch = VectorSchemaRoot.of(encoded(9, batch(Samples.TEXT).getVector(0), 0));
    assertThatThrownBy(() -> encoder.encode(batch, Dictionaries.none()))
        .hasMessageContaining("\"e\" is encoded with dictionary 9");
  }
}

package io.udfdispatch.arrow;

import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.InputBatch;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.util.List;
import org.apache.arrow.compression.CommonsCompressionFactory;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.compression.CompressionUtil.CodecType;
import org.apache.arrow.vector.ipc.ReadChannel;
import org.apache.arrow.vector.ipc.WriteChannel;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.IpcOption;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.MetadataVersion;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class RoundTripTest extends Wire {
  @ParameterizedTest
  @EnumSource
  void everyLayoutComesBackUnchanged(Samples sample) {
    VectorSchemaRoot batch = batch(sample);
    Schema schema = Schemas.decode(Schemas.encode(batch.getSchema()));
    assertThat(schema).isEqualTo(batch.getSchema());
    List<ByteBuffer> messages = encode(BatchEncoder.forInput(PLAIN), batch);
    assertThat(messages).hasSize(1);
    assertThat(decode(own(BatchDecoder.forInput(schema, PLAIN, allocator)), messages))
        .isEqualTo(values(batch));
  }

  @ParameterizedTest
  @EnumSource
  void everyLayoutHasAnEmptyBatch(Samples sample) {
    BatchDecoder decoder = own(BatchDecoder.forInput(batch(sample).getSchema(), PLAIN, allocator));
    VectorSchemaRoot empty = own(decoder.emptyBatch().orElseThrow());
    assertThat(decode(decoder, encode(BatchEncoder.forInput(PLAIN), empty))).isEmpty();
  }

  @Test
  void rowsWithoutColumnsAreCounted() {
    VectorSchemaRoot batch = new VectorSchemaRoot(List.of(), List.of(), 7);
    ByteBuffer message = encode(BatchEncoder.forInput(PLAIN), batch).get(0);
    BatchDecoder decoder = own(BatchDecoder.forInput(batch.getSchema(), PLAIN, allocator));
    assertThat(decoder.decode(message).orElseThrow().getRowCount()).isEqualTo(7);
  }

  @Test
  void noLeftoverOfTheTargetSurvives() {
    InputBatch message =
        BatchEncoder.forInput(PLAIN).encode(batch(Samples.STRUCTS), dictionaries).get(0);
    assertThat(bytes(message, -1)).isEqualTo(bytes(message, 0));
  }

  @Test
  void arrowJavaReadsWhatIsWritten() throws IOException {
    VectorSchemaRoot batch = batch(Samples.STRUCTS);
    ByteBuffer message = encode(BatchEncoder.forInput(PLAIN), batch).get(0);
    byte[] array = new byte[message.remaining()];
    message.get(array);
    ReadChannel in = new ReadChannel(Channels.newChannel(new ByteArrayInputStream(array)));
    VectorSchemaRoot read = own(VectorSchemaRoot.create(batch.getSchema(), allocator));
    new VectorLoader(read).load(own(MessageSerializer.deserializeRecordBatch(in, allocator)));
    assertThat(values(read)).isEqualTo(values(batch));
  }

  @ParameterizedTest
  @CsvSource({"NO_COMPRESSION, false", "NO_COMPRESSION, true", "LZ4_FRAME, false", "ZSTD, false"})
  void whatArrowJavaWritesIsRead(CodecType compression, boolean withoutMarker) throws IOException {
    VectorSchemaRoot batch = batch(Samples.STRUCTS);
    var codec =
        compression == CodecType.NO_COMPRESSION
            ? null
            : CommonsCompressionFactory.INSTANCE.createCodec(compression);
    ArrowRecordBatch unloaded = own(new VectorUnloader(batch, true, codec, true).getRecordBatch());
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    MessageSerializer.serialize(
        new WriteChannel(Channels.newChannel(out)),
        unloaded,
        new IpcOption(withoutMarker, MetadataVersion.V5));
    BatchDecoder decoder = own(BatchDecoder.forInput(batch.getSchema(), PLAIN, allocator));
    assertThat(decode(decoder, List.of(ByteBuffer.wrap(out.toByteArray()))))
        .isEqualTo(values(batch));
  }
}

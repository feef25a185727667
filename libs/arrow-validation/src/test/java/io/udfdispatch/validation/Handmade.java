package io.udfdispatch.validation;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import com.google.flatbuffers.FlatBufferBuilder;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.flatbuf.BodyCompression;
import org.apache.arrow.flatbuf.Buffer;
import org.apache.arrow.flatbuf.DictionaryBatch;
import org.apache.arrow.flatbuf.FieldNode;
import org.apache.arrow.flatbuf.KeyValue;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.MetadataVersion;
import org.apache.arrow.flatbuf.RecordBatch;

/** A batch that says whatever a test wants, which Arrow's vectors would not. */
final class Handmade {
  private final long rows;
  private final List<long[]> nodes = new ArrayList<>();
  private final List<long[]> buffers = new ArrayList<>();
  private final ByteArrayOutputStream body = new ByteArrayOutputStream();
  private long[] viewBuffers = {};
  private boolean compressed;

  Handmade(long rows) {
    this.rows = rows;
  }

  /** A batch whose first field has no nulls, and so an empty bitmap. */
  static Handmade of(long rows) {
    return new Handmade(rows).column(rows);
  }

  Handmade column(long length) {
    return node(length, 0).bytes();
  }

  Handmade node(long length, long nulls) {
    nodes.add(new long[] {length, nulls});
    return this;
  }

  Handmade bytes(int... values) {
    claim(body.size(), values.length);
    for (int value : values) {
      body.write(value);
    }
    body.writeBytes(new byte[-values.length & 7]);
    return this;
  }

  Handmade ints(int... values) {
    int[] bytes = new int[values.length * 4];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = values[i / 4] >> (i % 4 * 8);
    }
    return bytes(bytes);
  }

  Handmade claim(long offset, long length) {
    buffers.add(new long[] {offset, length});
    return this;
  }

  Handmade viewBuffers(long... counts) {
    viewBuffers = counts;
    return this;
  }

  Handmade compressed() {
    compressed = true;
    return this;
  }

  ByteBuffer batch() {
    FlatBufferBuilder builder = new FlatBufferBuilder();
    return message(builder, MessageHeader.RecordBatch, header(builder), body.toByteArray());
  }

  ByteBuffer batchInVersion4(String... keys) {
    FlatBufferBuilder builder = new FlatBufferBuilder();
    return message(
        builder,
        MetadataVersion.V4,
        MessageHeader.RecordBatch,
        header(builder),
        body.toByteArray(),
        keys);
  }

  ByteBuffer dictionary(long id, boolean delta) {
    FlatBufferBuilder builder = new FlatBufferBuilder();
    int header = DictionaryBatch.createDictionaryBatch(builder, id, header(builder), delta);
    return message(builder, MessageHeader.DictionaryBatch, header, body.toByteArray());
  }

  private int header(FlatBufferBuilder builder) {
    // A vector is built from its end.
    RecordBatch.startNodesVector(builder, nodes.size());
    for (int i = nodes.size() - 1; i >= 0; i--) {
      FieldNode.createFieldNode(builder, nodes.get(i)[0], nodes.get(i)[1]);
    }
    int allNodes = builder.endVector();
    RecordBatch.startBuffersVector(builder, buffers.size());
    for (int i = buffers.size() - 1; i >= 0; i--) {
      Buffer.createBuffer(builder, buffers.get(i)[0], buffers.get(i)[1]);
    }
    int allBuffers = builder.endVector();
    int counts = RecordBatch.createVariadicBufferCountsVector(builder, viewBuffers);
    int codec = compressed ? BodyCompression.createBodyCompression(builder, (byte) 1, (byte) 0) : 0;
    return RecordBatch.createRecordBatch(builder, rows, allNodes, allBuffers, codec, counts);
  }

  static ByteBuffer message(FlatBufferBuilder builder, byte type, int header, byte[] body) {
    return message(builder, MetadataVersion.V5, type, header, body);
  }

  private static ByteBuffer message(
      FlatBufferBuilder builder,
      short version,
      byte type,
      int header,
      byte[] body,
      String... keys) {
    int[] entries =
        Stream.of(keys)
            .mapToInt(
                key ->
                    KeyValue.createKeyValue(
                        builder, builder.createString(key), builder.createString("lz4")))
            .toArray();
    int custom =
        keys.length == 0
            ? 0
            : org.apache.arrow.flatbuf.Message.createCustomMetadataVector(builder, entries);
    builder.finish(
        org.apache.arrow.flatbuf.Message.createMessage(
            builder, version, type, header, body.length, custom));
    byte[] metadata = builder.sizedByteArray();
    int padded = (metadata.length + 7) & -8;
    ByteBuffer message = ByteBuffer.allocate(8 + padded + body.length).order(LITTLE_ENDIAN);
    return message.putInt(-1).putInt(padded).put(metadata).put(8 + padded, body).clear();
  }
}

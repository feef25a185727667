package io.udfdispatch.tables;

import io.udfdispatch.api.InputBatch;
import io.udfdispatch.arrow.BatchEncoder;
import io.udfdispatch.validation.Addition;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.arrow.vector.ipc.WriteChannel;
import org.apache.arrow.vector.ipc.message.ArrowBlock;
import org.apache.arrow.vector.ipc.message.ArrowFooter;

/**
 * Writes Arrow's stream and file formats. Arrow's own file writer is not used: it keeps the first
 * version of a dictionary, and so gives later batches the wrong values.
 */
final class ArrowOutput {
  private final WriteChannel channel;
  private final boolean fileFormat;
  private final List<ArrowBlock> dictionaries = new ArrayList<>();
  private final List<ArrowBlock> batches = new ArrayList<>();
  private ByteBuffer buffer = ByteBuffer.allocate(0);

  ArrowOutput(FileChannel file, Format format) {
    channel = new WriteChannel(file);
    fileFormat = format == Format.ARROW;
  }

  void write(Batches table) throws IOException {
    if (fileFormat) {
      channel.write(ArrowInput.FILE_MAGIC.duplicate());
      channel.align();
    }
    BatchEncoder encoder = BatchEncoder.forInput(Set.of(Addition.DICTIONARIES));
    for (InputBatch schema : encoder.begin(table.schema())) {
      append(schema);
    }
    while (table.next()) {
      appendBatch(encoder.encode(table.root(), table.dictionaries()));
    }
    channel.writeIntLittleEndian(ArrowInput.CONTINUATION);
    channel.writeIntLittleEndian(0);
    if (fileFormat) {
      long length = channel.write(new ArrowFooter(table.schema(), dictionaries, batches), false);
      channel.writeIntLittleEndian(Math.toIntExact(length));
      channel.write(ArrowInput.FILE_MAGIC.duplicate());
    }
  }

  /** The messages are the dictionaries that changed, and then the batch. */
  private void appendBatch(List<InputBatch> messages) throws IOException {
    if (fileFormat && messages.size() > 1 && !batches.isEmpty()) {
      throw new IOException(
          "a dictionary changes between batches, which a .arrow file cannot hold. Write .arrows");
    }
    for (int index = 0; index < messages.size(); index++) {
      ArrowBlock block = append(messages.get(index));
      if (fileFormat) {
        (index == messages.size() - 1 ? batches : dictionaries).add(block);
      }
    }
  }

  private ArrowBlock append(InputBatch message) throws IOException {
    if (buffer.capacity() < message.size()) {
      buffer = ByteBuffer.allocate(message.size()).order(ByteOrder.LITTLE_ENDIAN);
    }
    message.writeTo(buffer.clear().limit(message.size()));
    long start = channel.getCurrentPosition();
    int metadata = 2 * Integer.BYTES + buffer.getInt(Integer.BYTES);
    channel.write(buffer.flip());
    return new ArrowBlock(start, metadata, message.size() - metadata);
  }
}

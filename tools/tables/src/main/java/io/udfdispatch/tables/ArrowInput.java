package io.udfdispatch.tables;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.udfdispatch.arrow.ArrowDataException;
import io.udfdispatch.arrow.BatchDecoder;
import io.udfdispatch.arrow.Schemas;
import io.udfdispatch.arrow.call.BatchReader;
import io.udfdispatch.support.FileErrors;
import io.udfdispatch.validation.Addition;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.flatbuf.Block;
import org.apache.arrow.flatbuf.Footer;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Finds the messages in Arrow's file and stream formats. People mix up the two extensions, so the
 * bytes decide. Arrow's own readers are not used: they trust every length and offset in a file.
 */
final class ArrowInput implements BatchReader.Messages {
  static final ByteBuffer FILE_MAGIC = ByteBuffer.wrap("ARROW1".getBytes(UTF_8)).asReadOnlyBuffer();
  static final int CONTINUATION = -1;
  private static final int PREFIX_BYTES = 2 * Integer.BYTES;

  /** Any four characters of text make a larger length, so a text file is refused unread. */
  private static final int LONGEST_UNMARKED_SCHEMA = 64 << 20;

  private final Path file;
  private final FileChannel channel;
  private final BufferAllocator allocator;
  private ArrowBuf buffer;
  private long position;
  private long bytesRead;
  private volatile double shareRead;

  /** In the file format, the messages that the footer lists. */
  private @Nullable Iterator<Long> blocks;

  private ArrowInput(Path file, BufferAllocator allocator) throws IOException {
    this.file = file;
    this.allocator = allocator;
    channel = FileChannel.open(file);
    buffer = allocator.getEmpty();
  }

  static Batches open(Path file, BufferAllocator allocator) {
    try {
      ArrowInput input = new ArrowInput(file, allocator);
      BatchDecoder decoder = BatchDecoder.forInput(null, Set.of(Addition.DICTIONARIES), allocator);
      return new DecodedBatches(
          new BatchReader(input, decoder), () -> OptionalDouble.of(input.shareRead));
    } catch (IOException failure) {
      throw TableException.reading(file, FileErrors.describe(failure));
    }
  }

  @Override
  public Optional<ByteBuffer> next() {
    try {
      if (blocks != null) {
        return blocks.hasNext()
            ? Optional.of(messageAt(blocks.next()).orElseThrow(this::damaged))
            : Optional.empty();
      }
      return position == 0 ? Optional.of(schemaMessage()) : messageAt(position);
    } catch (IOException failure) {
      throw TableException.reading(file, FileErrors.describe(failure));
    } catch (TableException | ArrowDataException explained) {
      throw explained;
    } catch (RuntimeException invalidMetadata) {
      throw damaged();
    }
  }

  private ByteBuffer schemaMessage() throws IOException {
    int magic = FILE_MAGIC.remaining();
    if (channel.size() < PREFIX_BYTES) {
      throw notArrow();
    }
    if (read(0, Integer.BYTES).getInt() == CONTINUATION) {
      return messageAt(0).orElseThrow(this::damaged);
    }
    if (!read(0, magic).equals(FILE_MAGIC)) {
      return unmarkedSchemaMessage();
    }
    long footerEnd = channel.size() - magic - Integer.BYTES;
    if (!read(channel.size() - magic, magic).equals(FILE_MAGIC)) {
      throw damaged();
    }
    int length = read(footerEnd, Integer.BYTES).getInt();
    Footer footer = Footer.getRootAsFooter(read(footerEnd - length, length));
    // The offsets are copied out, since the footer's bytes are valid only until the next read.
    blocks =
        Stream.concat(
                IntStream.range(0, footer.dictionariesLength()).mapToObj(footer::dictionaries),
                IntStream.range(0, footer.recordBatchesLength()).mapToObj(footer::recordBatches))
            .map(Block::offset)
            .collect(Collectors.toCollection(ArrayList::new))
            .iterator();
    return Schemas.encode(Schemas.decode(footer));
  }

  /** Before Arrow 0.15 a stream began with a bare length, so only its schema identifies it. */
  private ByteBuffer unmarkedSchemaMessage() throws IOException {
    int metadata = read(0, Integer.BYTES).getInt();
    if (metadata <= 0 || metadata > LONGEST_UNMARKED_SCHEMA) {
      throw notArrow();
    }
    try {
      Message first = Message.getRootAsMessage(read(Integer.BYTES, metadata));
      if (first.headerType() == MessageHeader.Schema && first.bodyLength() == 0) {
        return messageAt(0).orElseThrow();
      }
    } catch (TableException | IndexOutOfBoundsException | IllegalArgumentException other) {
      throw notArrow();
    }
    throw notArrow();
  }

  private Optional<ByteBuffer> messageAt(long start) throws IOException {
    if (start == channel.size()) {
      return Optional.empty();
    }
    int prefix = read(start, Integer.BYTES).getInt() == CONTINUATION ? PREFIX_BYTES : Integer.BYTES;
    int metadata = read(start + prefix - Integer.BYTES, Integer.BYTES).getInt();
    if (metadata == 0) {
      if (prefix != PREFIX_BYTES && start + prefix < channel.size()) {
        throw damaged();
      }
      if (start + prefix < channel.size()) {
        throw TableException.reading(
            file, "more follows the end of its stream. Put each stream in a file of its own.");
      }
      return Optional.empty();
    }
    long body = Message.getRootAsMessage(read(start + prefix, metadata)).bodyLength();
    long length = body + metadata + prefix;
    position = start + length;
    bytesRead += length;
    shareRead = Math.min(1, (double) bytesRead / channel.size());
    return Optional.of(read(start, length));
  }

  /** Bytes of the file, valid until the next read. */
  private ByteBuffer read(long start, long length) throws IOException {
    if (start < 0 || length <= 0 || length > channel.size() - start) {
      throw damaged();
    }
    if (length > Integer.MAX_VALUE) {
      throw TableException.reading(file, "it has a batch of over 2 GiB. Write smaller batches.");
    }
    if (buffer.capacity() < length) {
      ArrowBuf larger = allocator.buffer(length);
      buffer.close();
      buffer = larger;
    }
    ByteBuffer bytes = buffer.nioBuffer(0, (int) length).order(ByteOrder.LITTLE_ENDIAN);
    while (bytes.hasRemaining()) {
      if (channel.read(bytes, start + bytes.position()) < 0) {
        throw damaged();
      }
    }
    return bytes.flip();
  }

  private TableException notArrow() {
    return TableException.reading(
        file, "it is not an Arrow file or stream. Give it the extension of its format.");
  }

  private TableException damaged() {
    return TableException.reading(file, "it is damaged or cut short. Write or copy it again.");
  }

  @Override
  public RuntimeException translate(ArrowDataException failure) {
    return TableException.reading(file, String.valueOf(failure.getMessage()));
  }

  @Override
  public void close() {
    buffer.close();
    IOUtils.closeQuietly(channel);
  }
}

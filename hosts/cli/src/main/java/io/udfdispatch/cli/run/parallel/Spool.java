package io.udfdispatch.cli.run.parallel;

import io.udfdispatch.api.InputBatch;
import io.udfdispatch.arrow.ArrowDataException;
import io.udfdispatch.arrow.BatchDecoder;
import io.udfdispatch.arrow.BatchEncoder;
import io.udfdispatch.arrow.call.BatchFeed;
import io.udfdispatch.arrow.call.BatchReader;
import io.udfdispatch.cli.failure.Failure;
import io.udfdispatch.tables.Batches;
import io.udfdispatch.tables.DecodedBatches;
import io.udfdispatch.validation.Addition;
import io.udfdispatch.validation.Message;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import java.util.Set;
import org.apache.arrow.flatbuf.RecordBatch;
import org.apache.arrow.memory.BufferAllocator;

/**
 * A table in a temp file, which one thread writes and then any number read. The file has no name
 * from the moment that it is open, so it cannot outlive the process.
 */
final class Spool implements AutoCloseable {
  /** The encoding of the messages: a schema first, and dictionaries as they change. */
  private static final Set<Addition> ADDITIONS = Set.of(Addition.DICTIONARIES);

  /**
   * A header before each message holds its length and its row count, which is this for a schema or
   * a dictionary.
   */
  private static final int NO_BATCH = -1;

  private static final int HEADER_BYTES = 2 * Integer.BYTES;

  private final BufferAllocator allocator;
  private final FileChannel file;
  private long size;
  private long rows;
  private long batches;

  Spool(BufferAllocator allocator) {
    this.allocator = allocator;
    try {
      file =
          FileChannel.open(
              Files.createTempFile("udf-spool-", null),
              StandardOpenOption.READ,
              StandardOpenOption.WRITE,
              StandardOpenOption.DELETE_ON_CLOSE);
    } catch (IOException failure) {
      throw tempFolderFailure(failure);
    }
  }

  long rows() {
    return rows;
  }

  long batches() {
    return batches;
  }

  /** Writes the whole table, in batches of at most this many rows. */
  void fill(Batches table, int batchRows) {
    ByteBuffer buffer = ByteBuffer.allocate(0);
    try (BatchFeed messages =
        new BatchFeed(table, BatchEncoder.forInput(ADDITIONS), batchRows, allocator)) {
      while (messages.next() instanceof InputBatch message) {
        buffer = withRoom(buffer, HEADER_BYTES + message.size());
        ByteBuffer body = buffer.slice(HEADER_BYTES, message.size());
        message.writeTo(body);
        int count = rowsIn(Message.read(body.rewind()));
        buffer.putInt(0, message.size()).putInt(Integer.BYTES, count);
        while (buffer.hasRemaining()) {
          size += file.write(buffer, size);
        }
        if (count != NO_BATCH) {
          rows += count;
          batches++;
        }
      }
    } catch (IOException failure) {
      throw tempFolderFailure(failure);
    }
  }

  private static int rowsIn(Message message) {
    if (message.kind() != Message.Kind.BATCH) {
      return NO_BATCH;
    }
    RecordBatch header = new RecordBatch();
    org.apache.arrow.flatbuf.Message.getRootAsMessage(message.metadata()).header(header);
    return Math.toIntExact(header.length());
  }

  Batches read() {
    return read(0, Long.MAX_VALUE);
  }

  /** The batches whose first row lies in this range. */
  Batches read(long fromRow, long toRow) {
    return new DecodedBatches(
        new BatchReader(
            new Reader(fromRow, toRow), BatchDecoder.forInput(null, ADDITIONS, allocator)));
  }

  /** The first row of the first batch that starts at this row or later; or else the row count. */
  long batchStartFrom(long row) {
    Reader reader = new Reader(row, Long.MAX_VALUE);
    while (reader.position < size && reader.row < row) {
      reader.step();
    }
    return reader.row;
  }

  private static Failure tempFolderFailure(Exception cause) {
    return Failure.ofExecution(
        "--parallel keeps the table and its result in %s, which failed: %s. Point TMPDIR at a folder with room for both."
            .formatted(System.getProperty("java.io.tmpdir"), cause.getMessage()));
  }

  private static ByteBuffer withRoom(ByteBuffer buffer, int length) {
    return buffer.capacity() < length ? ByteBuffer.allocate(length) : buffer.clear().limit(length);
  }

  @Override
  public void close() {
    try {
      file.close();
    } catch (IOException ignored) {
      // Nobody will read it again.
    }
  }

  private final class Reader implements BatchReader.Messages {
    private final long fromRow;
    private final long toRow;
    private ByteBuffer buffer = ByteBuffer.allocate(0);
    private long position;
    private long row;

    Reader(long fromRow, long toRow) {
      this.fromRow = fromRow;
      this.toRow = toRow;
    }

    /** Batches before the range are stepped over, but their dictionaries may still be in use. */
    @Override
    public Optional<ByteBuffer> next() {
      while (position < size && row < toRow) {
        long start = position + HEADER_BYTES;
        boolean inRange = row >= fromRow;
        if (step() == NO_BATCH || inRange) {
          return Optional.of(read(start, (int) (position - start)));
        }
      }
      return Optional.empty();
    }

    /** Moves past one message, and returns its rows. */
    private int step() {
      ByteBuffer header = read(position, HEADER_BYTES);
      position += HEADER_BYTES + (long) header.getInt();
      int count = header.getInt();
      row += Math.max(count, 0);
      return count;
    }

    private ByteBuffer read(long start, int length) {
      buffer = withRoom(buffer, length);
      try {
        while (buffer.hasRemaining()) {
          if (file.read(buffer, start + buffer.position()) < 0) {
            throw new EOFException("the file has been cut short");
          }
        }
      } catch (IOException failure) {
        throw tempFolderFailure(failure);
      }
      return buffer.flip();
    }

    @Override
    public RuntimeException translate(ArrowDataException failure) {
      return tempFolderFailure(failure);
    }

    @Override
    public void close() {}
  }
}

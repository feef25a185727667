package io.udfdispatch.arrow.call;

import io.udfdispatch.arrow.ArrowDataException;
import io.udfdispatch.arrow.BatchDecoder;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;

/** The batches in a sequence of Arrow messages, from a file or from a worker. */
public final class BatchReader implements BatchCursor, AutoCloseable {
  /** The messages, in order. */
  public interface Messages extends AutoCloseable {
    /** The next one, lent until the following call. Empty at the end. */
    Optional<ByteBuffer> next();

    /** The exception to throw for a message that the decoder refuses. */
    RuntimeException translate(ArrowDataException failure);

    @Override
    void close();
  }

  private final Messages messages;
  private final BatchDecoder decoder;
  private VectorSchemaRoot root = VectorSchemaRoot.of();
  private boolean firstIsWaiting;
  private boolean ended;
  private long rows;

  /** Reads up to the first batch, to learn the schema. Owns both arguments, even if it throws. */
  public BatchReader(Messages messages, BatchDecoder decoder) {
    this.messages = messages;
    this.decoder = decoder;
    try {
      firstIsWaiting = load();
      if (!firstIsWaiting) {
        root = decoder.emptyBatch().orElse(root);
      }
    } catch (RuntimeException | Error failure) {
      close();
      throw failure;
    }
  }

  /** The number of rows so far. */
  public long rows() {
    return rows;
  }

  @Override
  public VectorSchemaRoot root() {
    return root;
  }

  @Override
  public DictionaryProvider dictionaries() {
    return decoder.dictionaries();
  }

  @Override
  public boolean next() {
    boolean loaded = firstIsWaiting || load();
    firstIsWaiting = false;
    return loaded;
  }

  private boolean load() {
    try {
      while (!ended) {
        Optional<ByteBuffer> message = messages.next();
        ended = message.isEmpty();
        Optional<VectorSchemaRoot> batch = message.flatMap(decoder::decode);
        if (batch.isPresent()) {
          root.close();
          root = batch.get();
          rows += root.getRowCount();
          return true;
        }
      }
      return false;
    } catch (ArrowDataException failure) {
      throw messages.translate(failure);
    }
  }

  @Override
  public void close() {
    root.close();
    decoder.close();
    messages.close();
  }
}

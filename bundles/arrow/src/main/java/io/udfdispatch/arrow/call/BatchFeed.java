package io.udfdispatch.arrow.call;

import static org.apache.arrow.vector.BaseVariableWidthViewVector.ELEMENT_SIZE;
import static org.apache.arrow.vector.BaseVariableWidthViewVector.LENGTH_WIDTH;

import io.udfdispatch.api.Input;
import io.udfdispatch.api.InputBatch;
import io.udfdispatch.api.InputSource;
import io.udfdispatch.arrow.ArrowDataException;
import io.udfdispatch.arrow.BatchEncoder;
import io.udfdispatch.arrow.groups.WholeGroups;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.LongConsumer;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BaseVariableWidthViewVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A table as a session's input, in messages that are bounded in rows and in bytes. Batches without
 * rows are left out. What cannot be encoded is an {@link ArrowDataException}.
 */
public final class BatchFeed implements InputSource, AutoCloseable {
  /** Leaves room under the 4 MiB that a stock gRPC server takes. A larger row goes alone. */
  public static final int MAX_MESSAGE_BYTES = 3 << 20;

  /** Gives a message that goes before each batch. */
  public interface Preface {
    /** For these rows of the table's current batch. */
    InputBatch before(BatchCursor table, int from, int rows);
  }

  private final BatchCursor table;
  private final Schema schema;
  private final BatchEncoder encoder;
  private final BufferAllocator allocator;
  private final Queue<InputBatch> ready = new ArrayDeque<>();

  /** The memory behind the messages that are ready, unless they are a whole batch of the table. */
  private VectorSchemaRoot slice = VectorSchemaRoot.of();

  private LongConsumer onRows = rows -> {};
  private boolean ended;
  private int unsentRows;
  private int maxRows;
  private int rowsToTry;
  private @Nullable Preface preface;
  private boolean mayCut = true;
  private Runnable closeTable = () -> {};

  public BatchFeed(
      BatchCursor table, BatchEncoder encoder, int maxRows, BufferAllocator allocator) {
    this.table = table;
    this.encoder = encoder;
    this.maxRows = maxRows;
    this.allocator = allocator;
    schema = table.schema();
    rowsToTry = maxRows;
  }

  /** Tells the counter of each batch's rows, as the batch is handed on. */
  public BatchFeed counting(LongConsumer counter) {
    onRows = counter;
    return this;
  }

  /** For a table whose batches are never cut. The feed owns it. */
  static BatchFeed of(WholeGroups groups, BatchEncoder encoder, BufferAllocator allocator) {
    BatchFeed feed = new BatchFeed(groups, encoder, Integer.MAX_VALUE, allocator);
    feed.mayCut = false;
    feed.closeTable = groups::close;
    return feed;
  }

  BatchFeed withPreface(Preface beforeEach) {
    preface = beforeEach;
    return this;
  }

  void lowerMaxRows(int rows) {
    maxRows = Math.min(maxRows, rows);
    rowsToTry = Math.min(rowsToTry, maxRows);
  }

  /** Whether every batch that has been counted has also been given out. */
  boolean isBetweenBatches() {
    return ready.isEmpty();
  }

  @Override
  public Input next() {
    while (ready.isEmpty()) {
      if (unsentRows > 0) {
        cut();
      } else if (ended) {
        return Input.END;
      } else {
        advance();
      }
    }
    return ready.remove();
  }

  private void advance() {
    // The slice shares the memory of a batch that is lent only until now.
    slice.close();
    ended = !table.next();
    if (ended) {
      // Sends the schema, if no batch has done so.
      ready.addAll(encoder.begin(schema));
    } else {
      unsentRows = table.root().getRowCount();
    }
  }

  /** Encodes leading rows, fewer each time, until they fit. Only encoding tells the true size. */
  private void cut() {
    boolean canCut = mayCut && table.root().getFieldVectors().stream().allMatch(BatchFeed::canCut);
    while (true) {
      int rows = canCut ? Math.min(rowsToTry, unsentRows) : unsentRows;
      List<InputBatch> messages = encode(rows);
      InputBatch batch = messages.get(messages.size() - 1);
      // The encoder gives a dictionary only once, so it is sent even if this batch is not.
      ready.addAll(messages.subList(0, messages.size() - 1));
      if (batch.size() <= MAX_MESSAGE_BYTES || rows == 1 || !canCut) {
        if (preface != null) {
          ready.add(preface.before(table, table.root().getRowCount() - unsentRows, rows));
        }
        ready.add(batch);
        unsentRows -= rows;
        onRows.accept(rows);
        rowsToTry = (int) Math.min(maxRows, 2L * rowsToTry);
        return;
      }
      rowsToTry = (int) Math.max(1, 0.9 * rows * MAX_MESSAGE_BYTES / batch.size());
    }
  }

  private List<InputBatch> encode(int rows) {
    VectorSchemaRoot batch = table.root();
    if (rows < batch.getRowCount()) {
      slice.close();
      List<FieldVector> parts = new ArrayList<>();
      for (Field field : batch.getSchema().getFields()) {
        parts.add(field.createVector(allocatorOf(batch.getVector(parts.size()))));
      }
      slice = new VectorSchemaRoot(batch.getSchema(), parts, 0);
      for (int column = 0; column < parts.size(); column++) {
        batch
            .getVector(column)
            .makeTransferPair(parts.get(column))
            .splitAndTransfer(batch.getRowCount() - unsentRows, rows);
      }
      slice.setRowCount(rows);
      parts.forEach(BatchFeed::clearViewPadding);
      batch = slice;
    }
    return encoder.encode(batch, table.dictionaries());
  }

  /** Memory cannot be shared across root allocators. A vector of nulls has no allocator at all. */
  private BufferAllocator allocatorOf(FieldVector vector) {
    return vector.getFieldBuffers().isEmpty() && vector.getChildrenFromFields().isEmpty()
        ? allocator
        : vector.getAllocator();
  }

  /** Arrow Java leaves stray memory behind a short string's bytes, where the format wants zeros. */
  private static void clearViewPadding(FieldVector vector) {
    if (vector instanceof BaseVariableWidthViewVector strings) {
      ArrowBuf views = strings.getDataBuffer();
      for (int row = 0; row < strings.getValueCount(); row++) {
        long start = (long) row * ELEMENT_SIZE;
        long used = strings.isNull(row) ? 0 : (long) LENGTH_WIDTH + views.getInt(start);
        if (used < ELEMENT_SIZE) {
          views.setZero(start + used, ELEMENT_SIZE - used);
        }
      }
    }
    vector.getChildrenFromFields().forEach(BatchFeed::clearViewPadding);
  }

  /**
   * When it takes a part, Arrow Java mixes up a union's type ids, and keeps only one of a struct's
   * children that share a name. The vector is asked, as its batch's schema may be out of date.
   */
  private static boolean canCut(FieldVector vector) {
    List<FieldVector> children = vector.getChildrenFromFields();
    return !(vector.getField().getType() instanceof ArrowType.Union)
        && children.stream().map(FieldVector::getName).distinct().count() == children.size()
        && children.stream().allMatch(BatchFeed::canCut);
  }

  @Override
  public void close() {
    slice.close();
    closeTable.run();
  }
}

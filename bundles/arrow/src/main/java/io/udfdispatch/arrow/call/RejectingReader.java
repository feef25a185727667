package io.udfdispatch.arrow.call;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.arrow.ArrowDataException;
import io.udfdispatch.arrow.Dictionaries;
import io.udfdispatch.arrow.HeldBatch;
import io.udfdispatch.validation.Receipt;
import io.udfdispatch.validation.WorkerKeys;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A function's result without the rows that fail, over as many sessions as that takes.
 *
 * <p>A worker sends a receipt for each batch that it has answered, and output counts only once that
 * has come. When a session fails, the oldest batch without a receipt is cut into pieces, which a
 * new session gets one at a time. A row is rejected only if it fails when nothing else is in
 * flight, since a worker that crashes may lose the answers to earlier rows.
 */
public final class RejectingReader implements BatchCursor, AutoCloseable {
  /** With more pieces, a row is found after fewer crashes or time-outs, but with more calls. */
  private static final int PIECES = 32;

  private static final Set<Kind> MAY_BE_A_ROWS_FAULT =
      Set.of(Kind.FUNCTION, Kind.WORKER_DIED, Kind.TRANSPORT, Kind.TIMEOUT, Kind.LIMIT);

  /** What the reader needs of its owner, which it calls on its own thread. */
  public interface Owner {
    /** A session of the call, whose worker has accepted receipts, for the rows from this one on. */
    WorkerSession open(long firstRow);

    /** Takes over a session that has ended or failed, to close it. */
    void end(WorkerSession session);

    /** The last session has failed and no row is left, so no session will finish the function. */
    void finish();

    /** The rows that have been answered or rejected since the last call. */
    void advance(long rows);

    /** Rows come in their order, numbered from 0. The batch of one row is lent. */
    void reject(BatchCursor row, long number, String reason);
  }

  /** A suspect is sent alone. */
  private record Piece(HeldBatch batch, long firstRow, boolean isSuspect) {
    Piece part(int from, int rows, boolean suspect) {
      return new Piece(batch.part(from, rows), firstRow + from, suspect);
    }
  }

  private final ArrowCall call;
  private final BatchCursor table;
  private final Owner owner;
  private final BufferAllocator allocator;
  private final Deque<Piece> unsent = new ArrayDeque<>();
  private final Deque<Piece> inFlight = new ArrayDeque<>();
  private final Deque<HeldBatch> unconfirmed = new ArrayDeque<>();
  private final Deque<HeldBatch> confirmed = new ArrayDeque<>();
  private @Nullable Attempt attempt;
  private @Nullable HeldBatch current;
  private int maxRows;
  private long rowsRead;
  private long rowsReturned;
  private boolean tableHasEnded;
  private boolean hasFinished;
  private boolean firstIsWaiting;

  /**
   * The size of the pieces of a batch that has timed out, until a row turns out to be the cause.
   */
  private int rowsAfterTimeout;

  /** Reads up to the first batch, to learn the schema. The table's memory must not be reused. */
  public RejectingReader(
      ArrowCall call, BatchCursor table, int maxRows, Owner owner, BufferAllocator allocator) {
    this.call = call;
    this.table = table;
    this.maxRows = maxRows;
    this.owner = owner;
    this.allocator = allocator;
    try {
      firstIsWaiting = load();
    } catch (RuntimeException | Error failure) {
      close();
      throw failure;
    }
  }

  /** The number of rows so far. */
  public long rows() {
    return rowsReturned;
  }

  @Override
  public boolean next() {
    boolean loaded = firstIsWaiting || load();
    firstIsWaiting = false;
    return loaded;
  }

  @Override
  public VectorSchemaRoot root() {
    return current == null ? VectorSchemaRoot.of() : current.root();
  }

  @Override
  public DictionaryProvider dictionaries() {
    return current == null ? Dictionaries.none() : current.dictionaries();
  }

  private boolean load() {
    while (confirmed.isEmpty() && !hasFinished) {
      if (attempt == null && current != null && !hasUnsent()) {
        // A session without rows would call the function with none, to learn its schema.
        hasFinished = true;
        owner.finish();
        break;
      } else if (attempt == null) {
        attempt =
            new Attempt(owner.open(unsent.isEmpty() ? rowsRead : unsent.getFirst().firstRow()));
      }
      try {
        attempt.read();
      } catch (UdfException failure) {
        recover(failure);
      }
    }
    if (confirmed.isEmpty()) {
      return false;
    }
    closeCurrent();
    current = confirmed.remove();
    rowsReturned += current.rows();
    return true;
  }

  private boolean hasUnsent() {
    if (unsent.isEmpty() && !tableHasEnded) {
      tableHasEnded = !table.next();
      if (!tableHasEnded) {
        unsent.add(new Piece(HeldBatch.of(table, allocator), rowsRead, false));
        rowsRead += table.root().getRowCount();
      }
    }
    return !unsent.isEmpty();
  }

  private void recover(UdfException failure) {
    boolean isAboutRows =
        MAY_BE_A_ROWS_FAULT.contains(failure.kind())
            && !failure.errorClass().equals(Optional.of(WorkerKeys.LOAD_ERROR));
    endAttempt();
    closeAll(unconfirmed);
    if (!isAboutRows || inFlight.isEmpty()) {
      throw failure;
    }
    Piece oldest = inFlight.remove();
    try (HeldBatch batch = oldest.batch()) {
      if (inFlight.isEmpty() && batch.rows() == 1) {
        rowsAfterTimeout = 0;
        owner.reject(batch, oldest.firstRow(), reasonOf(failure));
        owner.advance(1);
        return;
      }
      while (!inFlight.isEmpty()) {
        unsent.addFirst(inFlight.removeLast());
      }
      int size = (batch.rows() + PIECES - 1) / PIECES;
      rowsAfterTimeout = failure.kind() == Kind.TIMEOUT ? size : 0;
      for (int from = (batch.rows() - 1) / size * size; from >= 0; from -= size) {
        unsent.addFirst(oldest.part(from, Math.min(size, batch.rows() - from), true));
      }
    }
  }

  /** Without the function's name, which is the same for all. */
  private static String reasonOf(UdfException failure) {
    int start = failure.errorClass().map(name -> failure.summary().indexOf(": " + name)).orElse(-1);
    return failure.summary().substring(start < 0 ? 0 : start + 2);
  }

  private void confirm(Receipt receipt) {
    Piece answered = inFlight.poll();
    if (answered == null) {
      throw new ArrowDataException("A receipt came for a batch that was not sent.");
    }
    try (HeldBatch batch = answered.batch()) {
      receipt
          .failures()
          .forEach(
              (row, reason) -> {
                if (row < 0 || row >= batch.rows()) {
                  throw new ArrowDataException(
                      "A receipt names a row that its batch does not have.");
                }
                try (HeldBatch failed = batch.part(row, 1)) {
                  owner.reject(failed, answered.firstRow() + row, reason);
                }
              });
      owner.advance(batch.rows());
    }
    confirmed.addAll(unconfirmed);
    unconfirmed.clear();
  }

  private void endAttempt() {
    Attempt ended = attempt;
    attempt = null;
    if (ended != null) {
      ended.close();
    }
  }

  @Override
  public void close() {
    endAttempt();
    closeCurrent();
    closeAll(unconfirmed);
    closeAll(confirmed);
    Stream.concat(unsent.stream(), inFlight.stream()).forEach(piece -> piece.batch().close());
    unsent.clear();
    inFlight.clear();
  }

  private void closeCurrent() {
    if (current != null) {
      current.close();
    }
  }

  private static void closeAll(Deque<HeldBatch> batches) {
    batches.forEach(HeldBatch::close);
    batches.clear();
  }

  /**
   * One session. It is the table of its own feed: the pieces that are unsent, and then new ones.
   */
  private final class Attempt implements BatchCursor {
    private final WorkerSession session;
    private @Nullable BatchReader reader;
    private @Nullable BatchFeed feed;
    private @Nullable Piece feeding;
    private int rowsFed;

    Attempt(WorkerSession session) {
      this.session = session;
    }

    /** Takes the next batch of output, and the receipts before it. */
    void read() {
      if (reader == null) {
        BatchFeed batches = call.feed(session, this, maxRows, allocator).counting(this::send);
        feed = batches;
        reader =
            call.read(
                session,
                batches,
                this::isAwaitingSuspect,
                RejectingReader.this::confirm,
                allocator);
      }
      if (reader.next()) {
        unconfirmed.add(HeldBatch.of(reader, allocator));
        return;
      }
      hasFinished = true;
      confirmed.addAll(unconfirmed);
      unconfirmed.clear();
      // Even a result without batches has a schema.
      current = current == null && confirmed.isEmpty() ? HeldBatch.of(reader, allocator) : current;
      endAttempt();
    }

    private boolean isAwaitingSuspect() {
      return !inFlight.isEmpty() && inFlight.getLast().isSuspect();
    }

    private void send(long rows) {
      Piece piece = requireNonNull(feeding);
      inFlight.add(piece.part(rowsFed, (int) rows, piece.isSuspect()));
      rowsFed += (int) rows;
    }

    @Override
    public boolean next() {
      returnUnfedRows();
      feeding = hasUnsent() ? unsent.remove() : null;
      if (feeding != null && !feeding.isSuspect() && rowsAfterTimeout > 0) {
        // No row was at fault, so whole batches are too slow for the time-out.
        maxRows = Math.min(maxRows, rowsAfterTimeout);
        requireNonNull(feed).lowerMaxRows(maxRows);
        rowsAfterTimeout = 0;
      }
      return feeding != null;
    }

    private void returnUnfedRows() {
      if (feeding != null) {
        try (HeldBatch batch = feeding.batch()) {
          if (rowsFed < batch.rows()) {
            unsent.addFirst(feeding.part(rowsFed, batch.rows() - rowsFed, feeding.isSuspect()));
          }
        }
      }
      feeding = null;
      rowsFed = 0;
    }

    @Override
    public Schema schema() {
      return table.schema();
    }

    @Override
    public VectorSchemaRoot root() {
      return requireNonNull(feeding).batch().root();
    }

    @Override
    public DictionaryProvider dictionaries() {
      return requireNonNull(feeding).batch().dictionaries();
    }

    void close() {
      if (reader != null) {
        reader.close();
      }
      returnUnfedRows();
      owner.end(session);
    }
  }
}

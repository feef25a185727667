package io.udfdispatch.arrow.session;

import io.udfdispatch.api.InputSource;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.arrow.HeldBatch;
import io.udfdispatch.arrow.call.ArrowCall;
import io.udfdispatch.arrow.call.BatchCursor;
import io.udfdispatch.arrow.call.Loading;
import io.udfdispatch.arrow.call.RejectingReader;
import io.udfdispatch.validation.Addition;
import io.udfdispatch.validation.WorkerKeys;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Opens a new session after each failure, and passes the rejected rows on. */
record Restarts(
    ArrowCall call,
    Function<Udf, WorkerSession> sessions,
    Consumer<RejectedRow> rejected,
    BufferAllocator allocator)
    implements RejectingReader.Owner {
  private record Rejected(long index, VectorSchemaRoot values, String reason)
      implements RejectedRow {}

  @Override
  public WorkerSession open(long firstRow) {
    WorkerSession session = sessions.apply(call.udf());
    try {
      if (!call.agreed(session).contains(Addition.RECEIPTS)) {
        throw UdfException.of(
            Kind.PROTOCOL,
            "Rows can be rejected only for a function that answers each batch by itself, on a worker that sends receipts.");
      }
      return session;
    } catch (RuntimeException failure) {
      session.close();
      throw failure;
    }
  }

  @Override
  public void end(WorkerSession session) {
    session.close();
  }

  @Override
  public void finish() {
    try (WorkerSession session = sessions.apply(Loading.only(call.udf(), WorkerKeys.NEVER))) {
      var unused = session.pull(InputSource.empty());
    }
  }

  @Override
  public void advance(long rows) {}

  @Override
  public void reject(BatchCursor row, long number, String reason) {
    try (HeldBatch plain = HeldBatch.plain(row, allocator)) {
      rejected.accept(new Rejected(number, plain.root(), reason));
    }
  }
}

package io.udfdispatch.cli.run;

import io.udfdispatch.api.Udf;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.arrow.ArrowDataException;
import io.udfdispatch.arrow.call.ArrowCall;
import io.udfdispatch.cli.failure.Failure;
import io.udfdispatch.tables.Batches;
import io.udfdispatch.tables.DecodedBatches;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A function applied to a table, or to each of its parts, with failures in the command's words.
 * Thread-safe.
 */
final class FunctionCall {
  private final ArrowCall call;
  private final ProgressCounter tally = new ProgressCounter();

  /**
   * Completes the function with its schemas.
   *
   * @param declared the result's columns, or null to let the worker infer them
   */
  FunctionCall(Udf.Builder function, Schema input, @Nullable Schema declared) {
    call = new ArrowCall(function.timeZone("UTC"), input, declared, new Advice(declared != null));
  }

  Udf udf() {
    return call.udf();
  }

  ProgressCounter tally() {
    return tally;
  }

  /** The result, for a session of {@link #udf}. Reading it is what sends the table. */
  DecodedBatches start(
      WorkerSession session, Batches table, int batchRows, BufferAllocator allocator) {
    return new DecodedBatches(call.start(session, table, batchRows, tally::sent, allocator));
  }

  private record Advice(boolean declared) implements ArrowCall.Blame {
    @Override
    public Failure noOutputSchema() {
      return Failure.usage(
          "This worker does not say which columns it returns. Add --returns input if they are"
              + " the input's, or list them, as in --returns 'a bigint, b varchar'.");
    }

    @Override
    public Failure badInput(ArrowDataException failure) {
      return Failure.usage("Cannot send the input. " + failure.getMessage());
    }

    @Override
    public Failure badValue(ArrowDataException failure) {
      return Failure.ofWorker("The function's result is not valid. " + failure.getMessage());
    }

    @Override
    public Failure badOutput(ArrowDataException failure) {
      return Failure.ofWorker(
          "Cannot read the worker's output. %s\n%s"
              .formatted(
                  failure.getMessage(),
                  "It must send one Arrow RecordBatch message at a time"
                      + (declared ? ", with the columns of --returns." : ".")));
    }
  }
}

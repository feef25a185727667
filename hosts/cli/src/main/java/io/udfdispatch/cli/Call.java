package io.udfdispatch.cli;

import io.udfdispatch.api.Udf;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.arrow.Addition;
import io.udfdispatch.arrow.ArrowDataException;
import io.udfdispatch.arrow.BatchDecoder;
import io.udfdispatch.arrow.BatchEncoder;
import io.udfdispatch.arrow.Schemas;
import io.udfdispatch.cli.table.BatchFeed;
import io.udfdispatch.cli.table.Batches;
import io.udfdispatch.cli.table.DecodedBatches;
import java.nio.ByteBuffer;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A function applied to a table, or to each of its parts: what the worker is offered, and how its
 * answer is read. Thread-safe.
 */
final class Call {
  private final Udf udf;
  private final Tally tally = new Tally();
  private final @Nullable Schema declared;
  private final Set<Addition> offered = EnumSet.of(Addition.DICTIONARIES);

  /**
   * Completes the function with its schemas.
   *
   * @param declared the result's columns, or null to let the worker infer them
   */
  Call(Udf.Builder function, Schema input, @Nullable Schema declared) {

    this.declared = declared;
    function.inputSchema(bytes(input)).timezone("UTC");
    if (declared == null) {
      offered.add(Addition.INFER_OUTPUT_SCHEMA);
    } else {
      function.outputSchema(bytes(declared));
    }
    Addition.offer(offered).forEach(function::sessionConf);
    udf = function.build();
  }

  Udf udf() {
    return udf;
  }

  Tally tally() {
    return tally;
  }

  /** The result, for a session of {@link #udf}. Reading it is what sends the table. */
  DecodedBatches start(
      WorkerSession session, Batches table, int batchRows, BufferAllocator allocator) {
    Set<Addition> agreed = Addition.accepted(offered, session.initData());
    if (declared == null && !agreed.contains(Addition.INFER_OUTPUT_SCHEMA)) {
      throw Failure.usage(
          "This worker does not say which columns it returns. Add --returns input if they are"
              + " the input's, or list them, as in --returns 'a bigint, b varchar'.");
    }
    BatchDecoder decoder = BatchDecoder.forOutput(declared, agreed, allocator);
    BatchFeed feed =
        new BatchFeed(table, BatchEncoder.forInput(agreed), batchRows, allocator)
            .counting(tally::sent);
    return new DecodedBatches(
        new DecodedBatches.Messages() {
          @Override
          public Optional<ByteBuffer> next() {
            return session.pull(feed);
          }

          @Override
          public RuntimeException blame(ArrowDataException failure) {
            return Failure.ofWorker(
                "Cannot read the worker's output. %s\n%s"
                    .formatted(
                        failure.getMessage(),
                        "It must send one Arrow RecordBatch message at a time"
                            + (declared == null ? "." : ", with the columns of --returns.")));
          }

          @Override
          public void close() {
            feed.close();
          }
        },
        decoder);
  }

  private static byte[] bytes(Schema schema) {
    ByteBuffer message = Schemas.encode(Schemas.plain(schema));
    byte[] bytes = new byte[message.remaining()];
    message.get(bytes);
    return bytes;
  }
}

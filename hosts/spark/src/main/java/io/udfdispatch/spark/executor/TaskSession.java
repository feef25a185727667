package io.udfdispatch.spark.executor;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.api.Input;
import io.udfdispatch.api.InputBatch;
import io.udfdispatch.api.Outcome;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.arrow.ArrowDataException;
import io.udfdispatch.spark.columns.BatchBuilder;
import io.udfdispatch.spark.columns.BatchReader;
import io.udfdispatch.spark.columns.Partition;
import io.udfdispatch.spark.function.SparkFunction;
import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/**
 * One partition's run of a function, on the task's thread. It takes a worker when its first batch
 * is asked for, and gives it back after the last. Its owner closes it by the time the task ends.
 */
public final class TaskSession implements Iterator<ColumnarBatch>, AutoCloseable {
  private final ExecutorPlatform platform = ExecutorPlatform.current();
  private final Work work;
  private final TaskContext task;
  private final Partition partition;
  private final BatchBuilder builder;
  private final BatchReader reader;
  private final ObjLongConsumer<Metric> metrics;
  private final KillWatch killWatch;

  private Consumer<ByteBuffer> onFinish = finishData -> {};
  private @Nullable WorkerSession session;
  private @Nullable ColumnarBatch waiting;
  private boolean ended;
  private long inputNanos;

  /** The caller still owns the builder and the reader, and closes them. */
  public TaskSession(
      Work work,
      TaskContext task,
      Partition partition,
      BatchBuilder builder,
      BatchReader reader,
      ObjLongConsumer<Metric> metrics) {
    this.work = work;
    this.task = task;
    this.partition = partition;
    this.builder = builder;
    this.reader = reader;
    this.metrics = metrics;
    killWatch = new KillWatch(platform.timer(), task::isInterrupted);
  }

  @Override
  public boolean hasNext() {
    while (waiting == null && !ended) {
      if (session == null) {
        session = open();
      }
      Optional<ByteBuffer> message = pull(session);
      if (message.isPresent()) {
        receive(message.get());
      } else {
        session.outcome().flatMap(Outcome::finishData).ifPresent(onFinish);
        close();
      }
    }
    return waiting != null;
  }

  @Override
  public ColumnarBatch next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    ColumnarBatch batch = requireNonNull(waiting);
    waiting = null;
    return batch;
  }

  /** Cancels a function whose output is not wanted any more, as under a limit. */
  @Override
  public void close() {
    ended = true;
    waiting = null;
    killWatch.close();
    if (session != null) {
      session.close();
    }
  }

  @SuppressWarnings("deprecation") // Spark 4.1 has nothing but cpus().
  private WorkerSession open() {
    long start = System.nanoTime();
    SparkFunction.Invocation invocation =
        work.function().invocation(work.timeZone(), platform.pythonWorkers());
    onFinish = invocation.onFinish();
    Udf udf =
        invocation
            .udf()
            .inputSchema(work.inputSchema().array())
            .outputSchema(work.outputSchema().array())
            .taskContext("stageId", Integer.toString(task.stageId()))
            .taskContext("partitionId", Integer.toString(task.partitionId()))
            .taskContext("attemptNumber", Integer.toString(task.attemptNumber()))
            .taskContext("taskAttemptId", Long.toString(task.taskAttemptId()))
            .taskContext("cpus", Integer.toString(task.cpus()))
            .build();
    WorkerScope scope = WorkerScope.named(work.scope());
    try {
      return killWatch.open(() -> platform.manager().open(invocation.specification(), scope, udf));
    } finally {
      metrics.accept(Metric.OPEN_TIME, System.nanoTime() - start);
    }
  }

  private Optional<ByteBuffer> pull(WorkerSession open) {
    long start = System.nanoTime();
    inputNanos = 0;
    try {
      return open.pull(this::nextInput);
    } finally {
      metrics.accept(Metric.WORKER_TIME, System.nanoTime() - start - inputNanos);
    }
  }

  private Input nextInput() {
    long start = System.nanoTime();
    try {
      builder.begin();
      partition.fill(builder);
      if (builder.rows() == 0) {
        return Input.END;
      }
      InputBatch batch = builder.finish();
      metrics.accept(Metric.INPUT_ROWS, builder.rows());
      metrics.accept(Metric.BYTES_SENT, batch.size());
      return batch;
    } finally {
      inputNanos += System.nanoTime() - start;
    }
  }

  private void receive(ByteBuffer message) {
    metrics.accept(Metric.BYTES_RECEIVED, message.remaining());
    ColumnarBatch batch;
    try {
      batch = reader.read(message);
    } catch (ArrowDataException e) {
      String summary = "The output of %s cannot be used. %s";
      throw UdfException.builder(
              UdfException.Kind.PROTOCOL, summary.formatted(work.function().name(), e.getMessage()))
          .cause(e)
          .build();
    }
    metrics.accept(Metric.OUTPUT_ROWS, batch.numRows());
    waiting = batch.numRows() == 0 ? null : batch;
  }
}

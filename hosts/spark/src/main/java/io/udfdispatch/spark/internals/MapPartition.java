package io.udfdispatch.spark.internals;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.arrow.Schemas;
import io.udfdispatch.spark.columns.BatchBuilder;
import io.udfdispatch.spark.columns.BatchReader;
import io.udfdispatch.spark.columns.Partition;
import io.udfdispatch.spark.executor.Metric;
import io.udfdispatch.spark.executor.TaskSession;
import io.udfdispatch.spark.executor.Work;
import io.udfdispatch.spark.function.Bytes;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.EnumMap;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.function.ObjLongConsumer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.util.AutoCloseables;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.util.TaskCompletionListener;
import scala.jdk.javaapi.CollectionConverters;
import scala.runtime.AbstractFunction1;

/** What Spark sends to each task: it maps a partition's rows or columns to columns. */
final class MapPartition<T>
    extends AbstractFunction1<
        scala.collection.Iterator<T>, scala.collection.Iterator<ColumnarBatch>>
    implements Serializable {
  private static final long serialVersionUID = 1;

  /** {@link Partition#ofRows} or {@link Partition#ofColumns}. */
  interface Form<T> extends Function<scala.collection.Iterator<T>, Partition>, Serializable {}

  private final Work work;
  private final EnumMap<Metric, SQLMetric> metrics;
  private final Form<T> form;

  MapPartition(Work work, EnumMap<Metric, SQLMetric> metrics, Form<T> form) {
    this.work = work;
    this.metrics = metrics;
    this.form = form;
  }

  @Override
  public scala.collection.Iterator<ColumnarBatch> apply(scala.collection.Iterator<T> input) {
    TaskContext task = TaskContext.get();
    Output output = new Output();
    TaskCompletionListener close = ended -> output.close();
    task.addTaskCompletionListener(close);
    BufferAllocator allocator = output.own(SparkArrow.newAllocator());
    BatchBuilder builder =
        output.own(
            new BatchBuilder(
                schema(work.inputSchema()), work.limits(), allocator, SparkArrow::writer));
    BatchReader reader =
        output.own(
            new BatchReader(
                schema(work.outputSchema()), work.function().needsValidValues(), allocator));
    ObjLongConsumer<Metric> sink =
        (metric, amount) -> requireNonNull(metrics.get(metric)).add(amount);
    output.batches =
        output.own(new TaskSession(work, task, form.apply(input), builder, reader, sink));
    return CollectionConverters.asScala(output);
  }

  private static Schema schema(Bytes message) {
    return Schemas.decode(ByteBuffer.wrap(message.array()));
  }

  /**
   * Closes the partition's resources once it has been read, or else when the task ends. Under a
   * {@code coalesce}, one task runs any number of partitions.
   */
  private static final class Output implements Iterator<ColumnarBatch>, AutoCloseable {
    private final Deque<AutoCloseable> lastFirst = new ArrayDeque<>();
    private Iterator<ColumnarBatch> batches = Collections.emptyIterator();

    <R extends AutoCloseable> R own(R resource) {
      lastFirst.push(resource);
      return resource;
    }

    @Override
    public boolean hasNext() {
      if (batches.hasNext()) {
        return true;
      }
      close();
      return false;
    }

    @Override
    public ColumnarBatch next() {
      return batches.next();
    }

    @Override
    public void close() {
      AutoCloseable all = AutoCloseables.all(List.copyOf(lastFirst));
      lastFirst.clear();
      batches = Collections.emptyIterator();
      AutoCloseables.closeNoChecked(all);
    }
  }
}

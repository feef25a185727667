package io.udfdispatch.spark.function;

import io.udfdispatch.api.Udf;
import io.udfdispatch.api.WorkerSpecification;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.function.Consumer;

/** A function in a plan. Equal by value, so that Spark can reuse what it has cached or shuffled. */
public interface SparkFunction extends Serializable {
  String name();

  /** Whether a result fails if Arrow does not allow one of its values, such as invalid text. */
  default boolean needsValidValues() {
    return true;
  }

  /** Called once in each task, with the time zone of the Spark session. */
  Invocation invocation(String timeZone, PythonWorker python);

  /** The Python worker that our jar carries. */
  @FunctionalInterface
  interface PythonWorker {
    /** Its specification, for the fastest dispatcher that accepts it. */
    WorkerSpecification specification(String interpreter, Map<String, String> environment);
  }

  /**
   * One task's call.
   *
   * @param udf lacks its schemas, and the task's numbers
   * @param onFinish gets the worker's finish data, if there is any
   */
  record Invocation(
      WorkerSpecification specification, Udf.Builder udf, Consumer<ByteBuffer> onFinish) {}
}

package io.udfdispatch.spark;

import io.udfdispatch.api.Udf;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.spark.executor.ExecutorPlatform;
import io.udfdispatch.spark.function.ScalarFunction;
import io.udfdispatch.spark.function.SpecifiedFunction;
import io.udfdispatch.spark.internals.ScalaUdfs;
import io.udfdispatch.spark.internals.Sessions;
import java.util.Arrays;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.expressions.UserDefinedFunction;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/**
 * Runs a function on a DataFrame or on columns, in workers of any language.
 *
 * <pre>{@code
 * Dataset<Row> doubled = UdfDispatch.map(numbers, specification, udf, StructType.fromDDL("n bigint"));
 * }</pre>
 *
 * <p>Spark needs {@link UdfDispatchPlugin}; with Spark Connect, the server does. Thread-safe.
 */
public final class UdfDispatch {
  private UdfDispatch() {}

  /**
   * The function's output for each partition of the input. Nothing runs before an action does.
   *
   * @param specification is resolved on each executor, so its programs must exist there
   * @param udf gets its schemas from the input and from {@code schema}, and the session's time zone
   *     unless it has one
   * @throws IllegalStateException if the session lacks the extensions
   */
  public static Dataset<Row> map(
      Dataset<?> input, WorkerSpecification specification, Udf udf, StructType schema) {
    byte[] function = SpecifiedFunction.encode(specification, udf);
    Dataset<Row> output = input.toDF().hint(SpecifiedFunction.HINT, function, schema.json());
    if (!Arrays.equals(output.columns(), SpecifiedFunction.hintOutput(schema).fieldNames())) {
      throw new IllegalStateException(
          "This Spark session lacks UDF Dispatch. Start Spark with"
              + " spark.plugins=io.udfdispatch.spark.UdfDispatchPlugin.");
    }
    return output.toDF(schema.fieldNames());
  }

  /**
   * A scalar function, for a {@code Column} or for {@code spark.udf().register}. Its worker gets
   * the arguments as the columns {@code _0}, {@code _1} and so on, and returns one column, {@code
   * _0}, with as many rows in total. It has at most 22 arguments. Spark takes it for deterministic,
   * unless it is told otherwise.
   *
   * @param specification is resolved on each executor, so its programs must exist there
   * @param udf gets its schemas from each call, and the session's time zone unless it has one
   * @since 1.1
   */
  public static UserDefinedFunction function(
      WorkerSpecification specification, Udf udf, DataType returnType) {
    return ScalaUdfs.of(ScalarFunction.asScalaFunction(specification, udf), udf.name(), returnType);
  }

  /**
   * Frees the session's workers in this JVM, and fails its functions that are running here. Other
   * executors free theirs by the idle timer. The session can be used again.
   *
   * @throws IllegalArgumentException for a Spark Connect session, which is released by closing it
   */
  public static void release(SparkSession session) {
    if (session.getClass().getName().startsWith("org.apache.spark.sql.connect.")) {
      throw new IllegalArgumentException("Close a Spark Connect session to free its workers.");
    }
    ExecutorPlatform.release(Sessions.scopeOf(session));
  }
}

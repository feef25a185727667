package io.udfdispatch.worker;

import com.google.protobuf.ByteString;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.udf.worker.Init;
import org.apache.spark.udf.worker.UDFWorkerDataFormat;
import org.apache.spark.udf.worker.UdfPayload;

/** Init messages for small functions in source, whose input is {@link Numbers}. */
final class Functions {
  /** One line, so that a function's body begins on line 2. */
  static final String IMPORTS =
      "import io.udfdispatch.worker.*; import java.nio.file.*; import java.util.*;"
          + " import java.util.function.*; import org.apache.arrow.vector.*;"
          + " import org.apache.arrow.vector.dictionary.*;"
          + " import org.apache.arrow.vector.types.pojo.*; ";

  private static final String HELPERS =
      """
      static BigIntVector column(String name, FunctionContext context, long... values) {
        BigIntVector vector = new BigIntVector(name, context.allocator());
        vector.allocateNew(values.length);
        for (int i = 0; i < values.length; i++) vector.set(i, values[i]);
        vector.setValueCount(values.length);
        return vector;
      }
      static VectorSchemaRoot numbers(FunctionContext context, long... values) {
        return VectorSchemaRoot.of(column("n", context, values));
      }
      static long first(VectorSchemaRoot batch) {
        return ((BigIntVector) batch.getVector(0)).get(0);
      }
      static Path file(FunctionContext context, String name) {
        return Path.of(context.conf().get("folder"), name);
      }
      """;

  private Functions() {}

  static Init.Builder payload(String format, ByteString payload) {
    return Init.newBuilder()
        .setProtocolVersion(1)
        .setDataFormat(UDFWorkerDataFormat.ARROW)
        .setInputSchema(Numbers.message(Numbers.SCHEMA))
        .setUdf(UdfPayload.newBuilder().setFormat(format).setPayload(payload));
  }

  static Init.Builder source(String source) {
    return payload("java-source", ByteString.copyFromUtf8(source));
  }

  static Init.Builder identity() {
    return batch("return batch;");
  }

  static Init.Builder batch(String body) {
    return batch(body, "public void close() {}");
  }

  static Init.Builder batch(String body, String members) {
    return source(
        IMPORTS
            + "public class Tip implements BatchFunction, AutoCloseable { public VectorSchemaRoot"
            + " apply(VectorSchemaRoot batch, FunctionContext context) throws Exception {\n"
            + (body + "}\n" + members + HELPERS + "}"));
  }

  static Init.Builder stream(String body) {
    return source(
        IMPORTS
            + "public class Tip implements StreamFunction { public void"
            + " apply(Iterable<VectorSchemaRoot> input, Consumer<VectorSchemaRoot> output,"
            + " FunctionContext context) throws Exception {\n"
            + (body + "}\n" + HELPERS + "}"));
  }

  /** On its first batch, creates the file "busy" and sleeps; if interrupted, "interrupted". */
  static Init.Builder sleeper(Path folder) {
    return batch(
            """
            Files.createFile(file(context, "busy"));
            try {
              Thread.sleep(Long.MAX_VALUE);
            } catch (InterruptedException e) {
              if (context.isCancelled()) Files.createFile(file(context, "interrupted"));
            }
            return batch;
            """)
        .putSessionConf("folder", folder.toString());
  }

  static void awaitFile(Path folder, String name) {
    WorkerProcess.eventually(() -> Files.exists(folder.resolve(name)));
  }
}

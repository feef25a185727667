package io.udfdispatch.itests.remote;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.udfdispatch.api.Udf;
import io.udfdispatch.fixtures.Numbers;
import java.util.ArrayList;
import java.util.List;

/** One of our workers, and functions for it. */
enum Language {
  JAVA,
  PYTHON;

  List<String> command(List<String> flags) {
    List<String> words =
        new ArrayList<>(this == JAVA ? ServingWorker.javaCommand() : ServingWorker.pythonCommand());
    words.addAll(flags);
    return words;
  }

  Udf echo() {
    return this == JAVA
        ? function(
            "java-source",
            "Echo.java",
            """
            import io.udfdispatch.worker.*;
            import org.apache.arrow.vector.*;
            public class Echo implements BatchFunction {
              public VectorSchemaRoot apply(VectorSchemaRoot batch, FunctionContext context) {
                return batch;
              }
            }
            """)
        : function("python-source", "echo", "def echo(batch): return batch");
  }

  /** A Python function that answers each batch with its worker's process id. */
  static Udf pid() {
    return function(
        "python-source",
        "pid",
        """
        import os, pyarrow as pa
        def pid(batch):
            value = pa.py_buffer(os.getpid().to_bytes(8, "little"))
            return pa.RecordBatch.from_arrays([pa.Array.from_buffers(pa.int64(), 1, [None, value])], ["n"])
        """);
  }

  private static Udf function(String format, String name, String source) {
    return Udf.builder(format, source.getBytes(UTF_8))
        .name(name)
        .inputSchema(Numbers.schema())
        .outputSchema(Numbers.schema())
        .build();
  }
}

package io.udfdispatch.itests.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.udfdispatch.api.Command;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.fixtures.ChildJvm;
import io.udfdispatch.fixtures.Numbers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Our own workers as this checkout has built them, with what each needs in the sandbox. */
enum Guest {
  JAVA {
    @Override
    Command runner() {
      return Command.of(ChildJvm.worker(JAVA_WORKER + "/udf-worker.jar", "-Xmx128m"));
    }

    @Override
    String paths() {
      // The class archive lies beside the worker's folder.
      return System.getProperty("java.home") + ":" + JAVA_WORKER.getParent();
    }

    @Override
    Udf.Builder function(String body) {
      return from(
          "java-source",
          """
          import io.udfdispatch.worker.*;
          import java.nio.file.*;
          import org.apache.arrow.vector.*;
          public class F implements BatchFunction {
            public VectorSchemaRoot apply(VectorSchemaRoot batch, FunctionContext context) throws Exception {
          %s
            }
          }
          """
              .formatted(body));
    }
  },

  PYTHON {
    @Override
    Command runner() {
      return Command.of(environment() + "/bin/python", PYTHON_WORKER + "/udf_worker.py");
    }

    @Override
    String paths() {
      // A virtual environment's interpreter is a link into the installation that it came from.
      try {
        Path base = Path.of(environment(), "bin/python").toRealPath().resolve("../..").normalize();
        return environment() + ":" + base + ":" + PYTHON_WORKER;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    Udf.Builder function(String body) {
      return from(
              "python-source",
              "import ctypes, os, socket, subprocess, time\nimport pyarrow as pa\ndef f(batch):\n"
                  + body.indent(4))
          .name("f");
    }
  };

  private static final Path CHECKOUT = Path.of("../..").toAbsolutePath().normalize();
  private static final Path JAVA_WORKER = CHECKOUT.resolve("workers/java/target/udf-worker");
  private static final Path PYTHON_WORKER = CHECKOUT.resolve("workers/python/target/udf-python");

  abstract Command runner();

  abstract String paths();

  /** A batch function with this body, from {@link Numbers} to the same column. */
  abstract Udf.Builder function(String body);

  WorkerSpecification.Builder unconfined() {
    return WorkerSpecification.builder()
        .runner(runner())
        .initializationTimeout(Duration.ofSeconds(30))
        .supportsReuse(true)
        .property("transport", "stdio");
  }

  WorkerSpecification.Builder confined(Path... more) {
    List<String> listed = new ArrayList<>(List.of(paths()));
    List.of(more).forEach(path -> listed.add(path.toString()));
    return unconfined()
        .property("dispatcher", "sandbox")
        .property("sandbox.paths", String.join(":", listed));
  }

  private static String environment() {
    return requireNonNull(System.getenv("VIRTUAL_ENV"), "VIRTUAL_ENV, which bin/test sets");
  }

  private static Udf.Builder from(String format, String source) {
    return Udf.builder(format, source.getBytes(UTF_8))
        .inputSchema(Numbers.schema())
        .outputSchema(Numbers.schema());
  }
}

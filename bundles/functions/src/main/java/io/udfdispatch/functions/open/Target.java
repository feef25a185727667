package io.udfdispatch.functions.open;

import io.udfdispatch.api.Udf;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.setup.JavaWorker;
import io.udfdispatch.setup.python.PythonChoice;
import io.udfdispatch.setup.python.PythonWorker;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;

/** A function, and the kind of worker that runs it. */
sealed interface Target {
  /** Reads the function anew. */
  Udf.Builder function();

  /** May unpack the worker, and run Python to learn what that has installed. */
  WorkerSpecification worker(Udf function, PythonChoice python, boolean isSandboxed);

  /** The file is only a name if the source is a resource. */
  record Python(Supplier<Udf.Builder> source, Path file) implements Target {
    @Override
    public Udf.Builder function() {
      return source.get();
    }

    @Override
    public WorkerSpecification worker(Udf function, PythonChoice python, boolean isSandboxed) {
      Path folder = CarriedWorkers.unpacked("python", PythonWorker.SCRIPT);
      return new PythonWorker(folder, python, System.getenv())
          .specificationFor(function, file, isSandboxed);
    }
  }

  record Java(Supplier<Udf.Builder> source) implements Target {
    @Override
    public Udf.Builder function() {
      return source.get();
    }

    @Override
    public WorkerSpecification worker(Udf function, PythonChoice python, boolean isSandboxed) {
      Path folder = CarriedWorkers.unpacked("java", JavaWorker.JAR);
      return isSandboxed
          ? JavaWorker.sandboxed(folder)
          : JavaWorker.specification(folder, List.of());
    }
  }

  record Given(WorkerSpecification specification, Udf udf) implements Target {
    @Override
    public Udf.Builder function() {
      return udf.toBuilder();
    }

    @Override
    public WorkerSpecification worker(Udf function, PythonChoice python, boolean isSandboxed) {
      return specification;
    }
  }
}

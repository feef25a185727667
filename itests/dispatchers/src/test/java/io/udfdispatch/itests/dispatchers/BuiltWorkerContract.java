package io.udfdispatch.itests.dispatchers;

import io.udfdispatch.api.Command;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.contract.JavaWorkerContract;
import io.udfdispatch.fixtures.ChildJvm;
import java.nio.file.Path;

/** Runs the worker's jar as users do, which also starts faster than from the tests' class path. */
abstract class BuiltWorkerContract extends JavaWorkerContract {
  static WorkerSpecification.Builder builtWorker() {
    Path jar = Path.of("../../workers/java/target/udf-worker/udf-worker.jar").toAbsolutePath();
    return javaWorker().runner(Command.of(ChildJvm.worker(jar.normalize().toString(), "-Xmx512m")));
  }
}

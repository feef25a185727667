package io.udfdispatch.itests.dispatchers;

import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.process.ProcessFactory;
import java.nio.file.Path;

class ProcessContractIT extends BuiltWorkerContract {
  @Override
  protected Path bundle() {
    return jarOf(ProcessFactory.class);
  }

  @Override
  protected WorkerSpecification specification() {
    return builtWorker().property(WorkerSpecification.TRANSPORT, "stdio").build();
  }
}

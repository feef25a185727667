package com.example.nice;

import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.contract.JavaWorkerContract;
import java.nio.file.Path;

class NiceContractIT extends JavaWorkerContract {
  @Override
  protected Path bundle() {
    return jarOf(NiceFactory.class);
  }

  @Override
  protected WorkerSpecification specification() {
    return javaWorker().property(WorkerSpecification.DISPATCHER, "nice").build();
  }
}

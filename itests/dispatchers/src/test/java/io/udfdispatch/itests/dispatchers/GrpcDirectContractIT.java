package io.udfdispatch.itests.dispatchers;

import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.grpc.direct.GrpcDirectFactory;
import java.nio.file.Path;

class GrpcDirectContractIT extends BuiltWorkerContract {
  @Override
  protected Path bundle() {
    return jarOf(GrpcDirectFactory.class);
  }

  @Override
  protected WorkerSpecification specification() {
    return builtWorker().build();
  }
}

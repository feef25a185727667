package io.udfdispatch.itests.remote;

import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.contract.Ability;
import io.udfdispatch.contract.JavaWorkerContract;
import io.udfdispatch.grpc.remote.GrpcRemoteFactory;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

class GrpcRemoteContractIT extends JavaWorkerContract {
  private ServingWorker worker;

  @BeforeAll
  void startWorker(@TempDir Path folder) throws IOException {
    worker = ServingWorker.plaintext(javaWorkerCommand().words(), ServingWorker.ownPort(), folder);
  }

  @AfterAll
  void stopWorker() {
    worker.close();
  }

  @Override
  protected Path bundle() {
    return jarOf(GrpcRemoteFactory.class);
  }

  @Override
  protected WorkerSpecification specification() {
    return worker.specification().property("remote.shared", "true").build();
  }

  @Override
  protected Set<Ability> lacks() {
    return Set.of(Ability.ENVIRONMENTS);
  }

  @Override
  protected boolean startsWorkers() {
    return false;
  }

  @Override
  protected void restartWorker() throws IOException {
    worker.restart();
  }
}

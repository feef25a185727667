package io.udfdispatch.itests.sandbox;

import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.contract.Ability;
import io.udfdispatch.contract.JavaWorkerContract;
import io.udfdispatch.sandbox.SandboxFactory;
import java.nio.file.Path;
import java.util.Set;
import java.util.StringJoiner;
import org.junit.jupiter.api.Tag;

@Tag("bubblewrap")
class SandboxContractIT extends JavaWorkerContract {
  @Override
  protected Path bundle() {
    return jarOf(SandboxFactory.class);
  }

  @Override
  protected WorkerSpecification specification() {
    StringJoiner paths = new StringJoiner(":").add(System.getProperty("java.home"));
    javaWorkerPaths().forEach(path -> paths.add(path.toString()));
    return javaWorker()
        .property(WorkerSpecification.TRANSPORT, "stdio")
        .property(WorkerSpecification.DISPATCHER, "sandbox")
        .property("sandbox.paths", paths.toString())
        .build();
  }

  @Override
  protected Set<Ability> lacks() {
    return Set.of(Ability.ENVIRONMENTS);
  }
}

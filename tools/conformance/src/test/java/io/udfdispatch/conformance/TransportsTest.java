package io.udfdispatch.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.udfdispatch.api.Command;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.supervisor.WorkerConnector;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TransportsTest {
  @ParameterizedTest
  @CsvSource({
    "transport=stdio dispatcher=sandbox, would run it unconfined",
    "transport=stdio sandbox.paths=/opt, would run it unconfined",
    "dispatcher=sandbox, would run it unconfined",
    "worker=remote, nothing to launch",
    "worker=remote transport=stdio dispatcher=process, nothing to launch",
    "transport=stdio dispatcher=grpc-direct, starts workers as process does",
    "dispatcher=process, starts workers as grpc-direct does",
    "transport=pigeon, does not speak transport=pigeon"
  })
  void aWorkerThatTheCheckMayNotLaunchIsRefused(String properties, String words) {
    WorkerSpecification worker = specification(properties);

    assertThatThrownBy(() -> Transports.connectorFor(worker))
        .hasMessageContaining(words)
        .isInstanceOfSatisfying(
            UdfException.class,
            e -> assertThat(e.kind()).isEqualTo(UdfException.Kind.INVALID_SPECIFICATION));
  }

  @ParameterizedTest
  @CsvSource({
    "transport=stdio, frames on stdin and stdout",
    "transport=stdio dispatcher=process, frames on stdin and stdout",
    "dispatcher=grpc-direct, gRPC on a Unix socket"
  })
  void theTransportChoosesTheConnector(String properties, String description) {
    try (WorkerConnector connector = Transports.connectorFor(specification(properties))) {
      assertThat(connector.description()).isEqualTo(description);
    }
  }

  private static WorkerSpecification specification(String properties) {
    WorkerSpecification.Builder worker = WorkerSpecification.builder().runner(Command.of("unused"));
    for (String property : properties.split(" ")) {
      String[] pair = property.split("=", 2);
      worker.property(pair[0], pair[1]);
    }
    return worker.build();
  }
}

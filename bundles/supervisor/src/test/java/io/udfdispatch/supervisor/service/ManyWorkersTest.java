package io.udfdispatch.supervisor.service;

import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.fixtures.Census;
import io.udfdispatch.spi.WorkerDispatcher;
import io.udfdispatch.spi.WorkerStream.Ending;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ManyWorkersTest extends SupervisorRig {
  @Test
  void hundredsOfWorkersHalfOfThemBehindAWrapperLeaveNoZombie() {
    WorkerDispatcher plain = supervise(worker(SERVE));
    WorkerDispatcher wrapped =
        supervisor.supervise(
            worker("sh -c '" + SERVE + "' sh \"$@\"; echo never").build(), new FileConnector());
    List<Long> pids = new ArrayList<>();

    for (int round = 0; round < 10; round++) {
      List<Client> clients =
          IntStream.range(0, 30).mapToObj(n -> new Client(n % 2 == 0 ? plain : wrapped)).toList();
      clients.forEach(client -> pids.add(client.awaitReady().pid()));
      clients.forEach(client -> client.close(Ending.BROKEN));
    }

    awaitStates(plain);
    awaitStates(wrapped);
    assertNothingLeft();
    assertThat(pids).hasSize(300).noneMatch(Census::isRunning);
  }
}

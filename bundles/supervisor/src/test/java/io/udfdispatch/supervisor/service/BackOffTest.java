package io.udfdispatch.supervisor.service;

import static io.udfdispatch.api.PoolStatus.State.BUSY;
import static io.udfdispatch.api.PoolStatus.State.SPARE;
import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.Command;
import io.udfdispatch.api.PoolStatus;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.spi.WorkerDispatcher;
import io.udfdispatch.spi.WorkerStream.Ending;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BackOffTest extends SupervisorRig {
  private static List<PoolStatus.BackOff> backOffs(WorkerDispatcher dispatcher) {
    return dispatcher.pool().orElseThrow().backOffs();
  }

  private static UdfException failure(WorkerDispatcher dispatcher) {
    Client client = new Client(dispatcher);
    UdfException failure = client.awaitFailure();
    client.close(Ending.BROKEN);
    return failure;
  }

  @Test
  void thePauseAfterFailedStartsDoublesUpToTenSeconds() {
    WorkerDispatcher dispatcher = supervise(worker("exit 1"));
    List<Long> pauses = new ArrayList<>();

    for (int i = 0; i < 10; i++) {
      failure(dispatcher);
      Duration pause = backOffs(dispatcher).get(0).remaining();
      pauses.add(pause.toMillis());
      timer.advance(pause);
    }

    assertThat(pauses)
        .containsExactly(0L, 100L, 200L, 400L, 800L, 1600L, 3200L, 6400L, 10_000L, 10_000L);
  }

  @ParameterizedTest
  @CsvSource({
    "missing, there is no file",
    "not executable, chmod +x",
    "shebang, needs the interpreter /no/such/shell",
    "import, No module named x"
  })
  void aBrokenProgramFailsAtOnceTwentyTimesAndThenTheWholePoolIsThere(String fault, String words)
      throws IOException {
    set("maxWorkers", 3);
    Path program = folder.resolve("worker");
    if (!fault.equals("missing")) {
      String shell = fault.equals("shebang") ? "/no/such/shell" : "/bin/sh";
      Files.writeString(program, "#!" + shell + "\necho No module named x >&2; exit 1\n");
      assertThat(program.toFile().setExecutable(!fault.equals("not executable"))).isTrue();
    }
    WorkerDispatcher dispatcher =
        supervise(WorkerSpecification.builder().runner(Command.of(program.toString())));

    for (int i = 0; i < 20; i++) {
      assertThat(failure(dispatcher)).hasMessageContainingAll(program.toString(), words);
    }

    assertThat(connector.links).hasSize(2);
    assertThat(failure(dispatcher))
        .hasMessageContaining("2 failed starts in a row; the next may begin in 100 ms");
    Files.writeString(program, "#!/bin/sh\n" + SERVE);
    assertThat(program.toFile().setExecutable(true)).isTrue();
    timer.advance(Duration.ofMillis(100));
    IntStream.range(0, 3).forEach(i -> new Client(dispatcher).awaitReady());
    assertThat(states(dispatcher)).containsExactly(BUSY, BUSY, BUSY);
    assertThat(backOffs(dispatcher)).isEmpty();
  }

  @Test
  void startsThatFailTogetherCountOnce() {
    WorkerDispatcher dispatcher = supervise(worker(until("go") + "exit 1"));
    List<Client> clients = Stream.generate(() -> new Client(dispatcher)).limit(5).toList();

    touch("go");

    clients.forEach(Client::awaitFailure);
    assertThat(backOffs(dispatcher)).extracting(PoolStatus.BackOff::failures).containsExactly(1);
  }

  @Test
  void aScopeWhoseWorkersAlwaysDieIsDelayedAndNoOther() {
    WorkerDispatcher dispatcher = supervise(pooled());
    for (int i = 0; i < 2; i++) {
      Client client = new Client(dispatcher, "a").awaitReady();
      kill(client.pid());
      client.gone.join();
      client.close(Ending.BROKEN);
    }

    Client delayed = new Client(dispatcher, "a");
    use(dispatcher, "b");

    assertThat(delayed.ready).isNotDone();
    PoolStatus.BackOff status = backOffs(dispatcher).get(0);
    assertThat(status.scope()).contains(WorkerScope.named("a"));
    assertThat(status.failures()).isEqualTo(2);
    assertThat(status.lastFailure().signal()).contains("SIGKILL");
    timer.advance(status.remaining());
    delayed.awaitReady().close(Ending.CLEAN);
    assertThat(backOffs(dispatcher)).isEmpty();
  }

  @Test
  void sparesThatAlwaysDieAreNotRestartedInALoop() {
    WorkerDispatcher dispatcher = supervise(pooled().property("pool.spareWorkers", "1"));
    new Client(dispatcher).awaitReady();
    for (int i = 1; i <= 2; i++) {
      int links = 1 + i;
      eventually(() -> assertThat(connector.links).hasSize(links));
      awaitStates(dispatcher, BUSY, SPARE);
      kill(workers(dispatcher).get(1).pid().orElseThrow());
    }

    eventually(() -> assertThat(backOffs(dispatcher)).anyMatch(status -> status.failures() == 2));
    awaitStates(dispatcher, BUSY);
    timer.advance(Duration.ofMillis(100));
    awaitStates(dispatcher, BUSY, SPARE);
  }
}

package io.udfdispatch.supervisor.service;

import static io.udfdispatch.api.PoolStatus.State.IDLE;
import static io.udfdispatch.api.PoolStatus.State.RETIRING;
import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.ActivityListener.Cause;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.spi.WorkerDispatcher;
import io.udfdispatch.spi.WorkerEvent;
import io.udfdispatch.spi.WorkerStream.Ending;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Workers that ask to be retired. */
class RetirementTest extends SupervisorRig {
  private static final String RETIRE = "udfdispatch.retire";

  private static void receive(Client client, WorkerEvent event) {
    client.calls.get(0).listener.onEvent(event);
  }

  private static WorkerEvent cancelled(String reason) {
    return new WorkerEvent.Cancelled(Map.of(RETIRE, reason), Optional.empty());
  }

  @Test
  void theCallerGetsEachKindOfTerminatorWithoutTheRequest() {
    WorkerDispatcher dispatcher = supervise(pooled());
    Client finished = new Client(dispatcher).awaitReady();
    Client cancelled = new Client(dispatcher).awaitReady();
    Map<String, String> metrics = Map.of("rows_in", "3", RETIRE, "a thread is left");
    Optional<ByteBuffer> data = Optional.of(ByteBuffer.allocate(1));
    Optional<UdfException> error = Optional.of(UdfException.of(Kind.LIMIT, "Too much."));

    receive(finished, new WorkerEvent.Finished(metrics, data, error));
    receive(cancelled, new WorkerEvent.Cancelled(metrics, error));

    assertThat(finished.events)
        .containsExactly(new WorkerEvent.Finished(Map.of("rows_in", "3"), data, error));
    assertThat(cancelled.events)
        .containsExactly(new WorkerEvent.Cancelled(Map.of("rows_in", "3"), error));
    assertThat(states(dispatcher)).containsExactly(RETIRING, RETIRING);
  }

  @Test
  void aSharedWorkerTakesNoNewSessionAndStopsInGoodOrderAfterItsLast() {
    WorkerDispatcher dispatcher = supervise(pooled().supportsConcurrentUdfs(true));
    Client other = new Client(dispatcher, "a").awaitReady();
    Client asking = new Client(dispatcher, "a").awaitReady();

    receive(asking, cancelled("a thread is left"));

    assertThat(use(dispatcher, "a")).isNotEqualTo(asking.pid());
    asking.close(Ending.CLEAN);
    assertThat(states(dispatcher)).containsExactly(RETIRING, IDLE);
    assertThat(other.failed).isNotDone();
    other.close(Ending.CLEAN);
    assertThat(awaitWorkerEnd().cause()).isEqualTo(Cause.RETIRED);
    assertThat(connector.links.get(0).askedToShutDown).isTrue();
  }

  @Test
  void aRequestInEverySessionCausesNoBackOffAndFewWarnings() {
    WorkerDispatcher dispatcher = supervise(pooled());

    List<String> log =
        logOf(
            () -> {
              IntStream.range(0, 3).forEach(n -> retireOne(dispatcher, "the same\nreason"));
              IntStream.range(0, 6).forEach(n -> retireOne(dispatcher, "reason " + n));
              timer.advance(Duration.ofMinutes(1));
              retireOne(dispatcher, "the same\nreason");
            });

    assertThat(dispatcher.pool().orElseThrow().backOffs()).isEmpty();
    assertThat(log)
        .filteredOn(line -> line.contains("asked to be replaced after running f"))
        .hasSize(6)
        .filteredOn(line -> line.endsWith("the same\\nreason"))
        .hasSize(2);
  }

  private static void retireOne(WorkerDispatcher dispatcher, String reason) {
    Client client = new Client(dispatcher, "a").awaitReady();
    receive(client, cancelled(reason));
    client.close(Ending.CLEAN);
  }
}

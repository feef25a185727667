package io.udfdispatch.supervisor.service;

import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.spi.StaleWorkerException;
import io.udfdispatch.spi.WorkerDispatcher;
import io.udfdispatch.spi.WorkerEvent;
import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** The supervisor's part in replacing a dead warm worker. The manager's is in its RetryTest. */
class StaleWorkerTest extends SupervisorRig {
  static final WorkerEvent INITIALIZED =
      new WorkerEvent.Initialized(Optional.empty(), Optional.empty());

  private WorkerDispatcher dispatcher;

  private Client onWarmWorker() {
    dispatcher = supervise(pooled());
    use(dispatcher, "a");
    return new Client(dispatcher, "a").awaitReady();
  }

  @Test
  void anIdleWorkerThatIsKilledIsNotHandedOut() {
    dispatcher = supervise(pooled());
    long killed = use(dispatcher, "a");

    kill(killed);

    awaitStates(dispatcher);
    assertThat(use(dispatcher, "a")).isNotEqualTo(killed);
  }

  @Test
  void aWarmWorkerThatDiesBeforeItAnswersIsStale() {
    Client client = onWarmWorker();

    kill(client.pid());

    assertThat(client.awaitFailure().kind()).isEqualTo(Kind.WORKER_DIED);
    assertThat(client.awaitFailure()).hasCauseInstanceOf(StaleWorkerException.class);
  }

  @Test
  void soIsOneWhoseDeathIsKnownWhileItsStreamIsBeingOpened() {
    dispatcher = supervise(pooled());
    use(dispatcher, "a");
    connector.onStep =
        step -> {
          if (step.equals("open")) {
            throw UdfException.of(Kind.WORKER_DIED, "It died.");
          }
        };

    Client client = new Client(dispatcher, "a");

    assertThat(client.awaitFailure()).hasCauseInstanceOf(StaleWorkerException.class);
    assertThat(client.ready).isNotDone();
  }

  @Test
  void soIsOneWhoseConnectionBreaksWhileItLives() {
    Client client = onWarmWorker();

    connector.links.get(0).breakStream();
    expire(Duration.ofSeconds(1));

    assertThat(client.awaitFailure().kind()).isEqualTo(Kind.TRANSPORT);
    assertThat(client.awaitFailure()).hasCauseInstanceOf(StaleWorkerException.class);
  }

  @Test
  void aWarmWorkerThatBreaksTheProtocolIsNotStale() {
    Client client = onWarmWorker();

    client.calls.get(0).listener.onFailure(UdfException.of(Kind.PROTOCOL, "Garbage."));

    assertThat(client.awaitFailure()).hasNoCause();
  }

  @Test
  void aWorkerThatHasAnsweredIsNotStale() {
    Client client = onWarmWorker();
    client.calls.get(0).listener.onEvent(INITIALIZED);

    kill(client.pid());

    assertThat(client.awaitFailure().kind()).isEqualTo(Kind.WORKER_DIED);
    assertThat(client.awaitFailure()).hasNoCause();
    assertThat(connector.links).hasSize(1);
  }

  @Test
  void aRetryGetsANewWorkerThoughOneIsIdleAndThatIsNeverStale() {
    dispatcher = supervise(pooled());
    long idle = use(dispatcher, "a");

    Client retry = new Client(dispatcher, WorkerScope.named("a"), true).awaitReady();
    assertThat(retry.pid()).isNotEqualTo(idle);
    kill(retry.pid());

    assertThat(retry.awaitFailure().kind()).isEqualTo(Kind.WORKER_DIED);
    assertThat(retry.awaitFailure()).hasNoCause();
  }
}

package io.udfdispatch.manager.session;

import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.Input;
import io.udfdispatch.api.InputSource;
import io.udfdispatch.api.Outcome;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.fixtures.Background;
import io.udfdispatch.manager.fakes.FakeStream;
import io.udfdispatch.spi.WorkerStream.Ending;
import io.udfdispatch.support.SystemTimer;
import io.udfdispatch.support.Threads;
import io.udfdispatch.support.Timer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * A caller, an arbitrary worker and a meddler race on real threads. A seed fixes what each of them
 * does, though not how they interleave. Run other seeds with {@code -Dseed=N}.
 */
class SessionPropertyTest {
  private static final long FIRST_SEED = Long.getLong("seed", 0);
  private static final int RUNS = 2000;

  private final Set<String> seen = new HashSet<>();

  @Test
  void whateverTheWorkerSendsThereIsOneOutcomeOneReleaseAndNoHang() {
    SplittableRandom seeds = new SplittableRandom(FIRST_SEED);
    try (SystemTimer timer = new SystemTimer(new Threads("test"))) {
      for (int run = 0; run < RUNS; run++) {
        long seed = seeds.nextLong();
        try {
          run(seed, timer);
        } catch (AssertionError | RuntimeException e) {
          throw new AssertionError("Run " + run + " of seed " + FIRST_SEED + " failed.", e);
        }
      }
    }

    assertThat(seen)
        .as("the scripts reach every kind of ending")
        .contains("success CLEAN", "FUNCTION CLEAN", "FUNCTION BROKEN", "PROTOCOL BROKEN")
        .contains("CANCELLED CLEAN", "CANCELLED BROKEN", "TIMEOUT BROKEN", "TRANSPORT BROKEN")
        .contains("INPUT CLEAN");
  }

  private void run(long seed, Timer timer) {
    Random random = new Random(seed);
    SessionRig rig = new SessionRig();
    rig.dispatcher.onOpen = stream -> stream.listener.onReady();
    Session session =
        rig.create(
            Udf.builder("test", new byte[random.nextBoolean() ? 10 : random.nextInt(9000)])
                .progressTimeout(Duration.ofMillis(30))
                .cancelTimeout(Duration.ofMillis(10)),
            timer);
    session.open();
    FakeStream stream = rig.dispatcher.streams.get(0);
    ArbitraryWorker worker = new ArbitraryWorker(stream, random.nextLong());
    List<String> pulled = new ArrayList<>();
    InputSource input = input(new Random(random.nextLong()));

    Background<Boolean> playing = Background.run(worker);
    Background<Boolean> caller = Background.call(() -> pullAll(session, input, pulled));
    boolean closedEarly = meddle(random, session, caller);
    boolean sawTheEnd = caller.get();
    session.close();
    Outcome outcome = session.outcome().orElseThrow();
    playing.get();
    session.cancel();
    session.close();

    assertThat(session.outcome()).containsSame(outcome);
    assertThat(rig.releases).hasValue(1);
    assertThat(stream.endings).hasSize(1);
    assertThat(stream.breaches).isEmpty();
    assertThat(stream.buffersOut).hasValue(0);
    assertThat(stream.transcript()).matches("Init( PayloadChunk)*( Data)*( Finish)?( Cancel)?");
    assertThat(worker.output.subList(0, pulled.size())).isEqualTo(pulled);
    if (!closedEarly) {
      assertThat(sawTheEnd).isEqualTo(outcome.failure().isEmpty());
    }
    if (outcome.failure().isEmpty()) {
      assertThat(worker.played.toString()).matches("ID*F.*");
      assertThat(stream.transcript()).endsWith("Finish");
      assertThat(stream.endings).containsExactly(Ending.CLEAN);
    }
    if (sawTheEnd) {
      assertThat(pulled).hasSameSizeAs(worker.output);
    }
    seen.add(
        outcome.failure().map(e -> e.kind().name()).orElse("success")
            + " "
            + stream.endings.get(0));
  }

  private static InputSource input(Random random) {
    AtomicInteger left = new AtomicInteger(random.nextInt(10));
    int ending = random.nextInt(12);
    return () -> {
      if (left.getAndDecrement() > 0) {
        return SessionRig.batch("x".repeat(1 + random.nextInt(3000)));
      }
      if (ending == 0) {
        throw new UncheckedIOException(new IOException("scripted"));
      }
      return ending == 1 ? Input.AFTER_OUTPUT : Input.END;
    };
  }

  private static boolean pullAll(Session session, InputSource input, List<String> pulled) {
    try {
      for (Optional<ByteBuffer> next; (next = session.pull(input)).isPresent(); ) {
        pulled.add(SessionRig.text(next.get()));
      }
      return true;
    } catch (UdfException | UncheckedIOException e) {
      return false;
    }
  }

  /** Returns whether it closed the session. */
  private static boolean meddle(Random random, Session session, Background<?> caller) {
    int choice = random.nextInt(8);
    IntStream.range(0, random.nextInt(200)).forEach(i -> Thread.yield());
    switch (choice) {
      case 0 -> session.cancel();
      case 1 -> caller.interrupt();
      case 2 -> session.close();
      default -> {}
    }
    return choice == 2;
  }
}

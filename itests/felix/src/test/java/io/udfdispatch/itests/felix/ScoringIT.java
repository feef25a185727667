package io.udfdispatch.itests.felix;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ops4j.pax.exam.CoreOptions.options;

import io.udfdispatch.example.scoring.Scoring;
import io.udfdispatch.example.scoring.Scoring.Payment;
import io.udfdispatch.example.scoring.Scoring.Score;
import io.udfdispatch.fixtures.Background;
import io.udfdispatch.fixtures.Census;
import io.udfdispatch.fixtures.Swapper;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import org.junit.Test;
import org.junit.experimental.categories.Category;
import org.ops4j.pax.exam.Configuration;
import org.ops4j.pax.exam.Option;
import org.osgi.framework.Bundle;

/** The example application on the service Functions. Arrow's bundle is not installed. */
@Category(NeedsPython.class)
public class ScoringIT extends OnFelix {
  private static final int THREADS = 32;
  private static final int TENANTS = 2;

  private final AtomicBoolean isDone = new AtomicBoolean();
  private final LongAdder answers = new LongAdder();

  @Configuration
  @Override
  public Option[] deployment() {
    return options(
        Deployment.runtime(),
        Deployment.ours(),
        Deployment.testHarness(),
        Deployment.bundles("udf-dispatch-functions-bundle", "udf-dispatch-example-application"));
  }

  @Test
  public void noCallFailsWhileTheDispatchersAreSwapped() throws Exception {
    Scoring scoring = context.getService(context.getServiceReference(Scoring.class));
    Swapper process = new Swapper(context, Route.PROCESS.bundle);
    Swapper grpc = new Swapper(context, Route.GRPC.bundle);
    List<Background<Boolean>> callers =
        IntStream.range(0, THREADS)
            .mapToObj(thread -> Background.run(() -> call(scoring, thread)))
            .toList();
    try {
      swapBothWays(process, "process");
      // With its first choice gone, a handle moves to the other dispatcher, and later back.
      Bundle first = Swapper.find(context, Route.PROCESS.bundle);
      first.stop();
      swapBothWays(grpc, "grpc-direct");
      first.start();
      awaitServedBy("process", process.version());
      // The callers' threads still live, with whatever was left in their thread-locals.
      assertThat(process.awaitCollection()).isEmpty();
      assertThat(grpc.awaitCollection()).isEmpty();
    } finally {
      isDone.set(true);
      callers.forEach(Background::get);
    }
    System.out.printf(
        "%d answers over %d swaps%n", answers.sum(), process.retired() + grpc.retired());

    Payment refund = new Payment(new BigDecimal("-3.50"), "FR", 0);
    assertThat(failure(() -> scoring.score("tenant-0", refund)).getMessage())
        .contains("An amount must be positive, not -3.50", "scorer.py");
  }

  @Test
  public void stoppingTheBundleOfFunctionsLeavesNothing() throws Exception {
    Scoring scoring = context.getService(context.getServiceReference(Scoring.class));
    check(scoring, "tenant", 1);
    assertThat(Census.processes()).anyMatch(process -> process.contains("udf_worker.py"));

    Swapper.find(context, "io.udfdispatch.functions").stop();

    assertThat(context.getServiceReference(Scoring.class)).isNull();
    assertThat(Census.threads()).noneMatch(name -> name.contains("udf-functions"));
    eventually(() -> assertThat(Census.processes()).isEmpty());
    Swapper.find(context, "io.udfdispatch.functions").start();
    check(context.getService(context.getServiceReference(Scoring.class)), "tenant", 2);
  }

  private void swapBothWays(Swapper swapper, String dispatcher) throws Exception {
    awaitServedBy(dispatcher, swapper.version());
    for (int swap = 0; swap < SWAPS; swap++) {
      Bundle old = swapper.installBeside();
      awaitServedBy(dispatcher, swapper.version());
      swapper.uninstall(old);
      swapper.updateInPlace();
      awaitServedBy(dispatcher, swapper.version());
    }
  }

  private void awaitServedBy(String dispatcher, String version) {
    eventually(
        () ->
            assertThat(manager.snapshot().sessions())
                .hasSizeGreaterThanOrEqualTo(TENANTS)
                .allMatch(session -> session.traffic().outputBytes() > 0)
                .map(session -> session.dispatcher().factory())
                .allMatch(
                    factory ->
                        factory.name().equals(dispatcher) && factory.version().equals(version)));
  }

  private void call(Scoring scoring, int thread) {
    for (long cents = thread + 1; !isDone.get(); cents += THREADS) {
      check(scoring, "tenant-" + thread % TENANTS, cents);
      answers.increment();
    }
  }

  private static void check(Scoring scoring, String tenant, long cents) {
    BigDecimal amount = BigDecimal.valueOf(cents, 2);
    Score score = scoring.score(tenant, new Payment(amount, "c" + cents, 0));
    assertThat(score.tenant()).isEqualTo(tenant);
    assertThat(score.reasons()).containsExactly("first payment from c" + cents);
    assertThat(score.risk())
        .isEqualTo(
            amount.divide(amount.add(BigDecimal.valueOf(1000)), new MathContext(28)).doubleValue());
  }
}

package io.udfdispatch.itests.shuffle;

import static io.udfdispatch.fixtures.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.udfdispatch.fixtures.Ports;
import io.udfdispatch.fixtures.Swapper;
import io.udfdispatch.shuffle.MergeException;
import io.udfdispatch.shuffle.MergeRound;
import io.udfdispatch.shuffle.MergeStatus;
import io.udfdispatch.shuffle.ShuffleCoordinator;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;

/** The life of both bundles in Felix. */
class BundlesIT extends ShuffleCase {
  private static final String SERVICE = "io.udfdispatch.shuffle.service";
  private static final String COORDINATOR = "io.udfdispatch.shuffle.coordinator";

  private Service.Ours both() throws IOException {
    int port = Ports.claim();
    return ours(
        builder ->
            builder
                .set("shufflePort", port)
                .install(Service.Ours.jarOf(ShuffleCoordinator.class))
                .share(ShuffleCoordinator.class));
  }

  @Test
  void stoppingTheBundlesFreesThePortTheThreadsAndTheClassLoaders() throws Exception {
    Service.Ours service = both();
    BundleContext context = service.platform().bundleContext();
    int port = service.port();
    work(service);
    assertThat(threadsOfTheBundles()).isNotEmpty();

    Swapper.find(context, SERVICE).stop();
    Swapper.find(context, COORDINATOR).stop();

    new ServerSocket(port, 1, InetAddress.getLoopbackAddress()).close();
    await().untilAsserted(() -> assertThat(threadsOfTheBundles()).isEmpty());
    for (String name : List.of(SERVICE, COORDINATOR)) {
      Swapper swapper = new Swapper(context, name);
      swapper.uninstall(Swapper.find(context, name));
      assertThat(swapper.awaitCollection()).as(name).isEmpty();
    }
  }

  @Test
  void theServiceServesAgainAfterARestartAndAnUpdate() throws Exception {
    Service.Ours service = both();
    BundleContext context = service.platform().bundleContext();
    Bundle bundle = Swapper.find(context, SERVICE);
    work(service);

    bundle.stop();
    bundle.start();
    work(service);

    Swapper swapper = new Swapper(context, SERVICE);
    swapper.updateInPlace();
    work(service);
    assertThat(swapper.awaitCollection()).isEmpty();
  }

  @Test
  void stoppingTheCoordinatorFailsItsOpenRounds() throws Exception {
    Service.Ours service = both();
    MergeRound round =
        service
            .platform()
            .service(ShuffleCoordinator.class)
            .begin(MERGE, List.of(service.merger()), 1, PATIENT);

    Swapper.find(service.platform().bundleContext(), COORDINATOR).stop();

    assertThat(round.report())
        .failsWithin(Duration.ofMinutes(1))
        .withThrowableThat()
        .withCauseInstanceOf(MergeException.class)
        .withMessageContaining("has stopped");
  }

  @Test
  void itListensOnLoopbackAndAnyOtherAddressNeedsASecret() {
    assertThat(ours().api().address().orElseThrow().getAddress().isLoopbackAddress()).isTrue();

    assertThatThrownBy(() -> ours(builder -> builder.set("shuffleAddress", "0.0.0.0")))
        .hasMessageContaining("requires Spark's authentication. Set shuffleSecretFile.");
  }

  @Test
  void aPortThatIsTakenIsNamed() {
    int taken = ours().port();

    assertThatThrownBy(() -> ours(builder -> builder.set("shufflePort", taken)))
        .hasMessageContaining("127.0.0.1:" + taken + " cannot be listened on");
  }

  /** Leaves one shuffle finalized, and one with its files open. */
  private void work(Service.Ours service) throws Exception {
    try (SparkClient spark = new SparkClient(service, APP)) {
      spark.register(root);
      List<MergeStatus> pushed = spark.pushSample();
      spark.push(1, 0, 0, 0, "unfinished");
      ShuffleCoordinator bundled = service.platform().service(ShuffleCoordinator.class);

      List<MergeStatus> answer =
          SparkClient.await(bundled.finalizeMerge(service.merger(), MERGE, PATIENT));

      assertThat(answer).hasToString(pushed.toString());
      assertThat(spark.fetchMerged(0, 0, 0)).isEqualTo("abcde");
      // Spark logs this, which wakes Log4j.
      assertThatThrownBy(() -> spark.fetchMerged(0, 0, 9)).hasMessageContaining("not found");
      spark.removeMerge(0, 0);
      assertThat(service.api().remove("unknown")).isFalse();
    }
  }

  /** Ours and the embedded libraries', whatever their names. */
  private static Set<String> threadsOfTheBundles() {
    Set<String> names = new HashSet<>();
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      if (String.valueOf(thread.getContextClassLoader()).contains("io.udfdispatch.shuffle")) {
        names.add(thread.getName());
      }
    }
    return names;
  }
}

package io.udfdispatch.itests.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.embedded.Platform;
import io.udfdispatch.fixtures.Census;
import io.udfdispatch.fixtures.Swapper;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.osgi.framework.Constants;
import org.osgi.framework.wiring.BundleWiring;

class MonitoringIT extends OnConsole {
  private static final String HEALTHY = "udf_healthy";

  private double metric(String series) throws IOException {
    return get("/metrics")
        .body()
        .lines()
        .filter(line -> line.startsWith(series + " "))
        .mapToDouble(line -> Double.parseDouble(line.substring(series.length())))
        .findAny()
        .orElse(Double.NaN);
  }

  @Test
  void countsRealWorkWithNeitherGogoNorConfigAdmin() throws Exception {
    platform = settings.set("heartbeatIntervalMillis", 100).start();
    run("python", "tenant-one", "udfdispatch.context().count('misses', 3)\nreturn batch");
    failure(() -> run("python", "tenant-two", "os._exit(3)"));
    eventually(
        () -> {
          assertThat(metric("udf_sessions_total{dispatcher=\"process\",outcome=\"finished\"}"))
              .isOne();
          assertThat(metric("udf_sessions_total{dispatcher=\"process\",outcome=\"worker_died\"}"))
              .isOne();
          assertThat(metric("udf_worker_ends_total{cause=\"exited\"}")).isOne();
          assertThat(metric("udf_workers{dispatcher=\"process\",state=\"idle\"}")).isOne();
          assertThat(metric("udf_worker_reported{metric=\"sessions\"}")).isZero();
        });
    assertThat(metric("udf_session_reported_total{metric=\"misses\"}")).isEqualTo(3);
    assertThat(metric("udf_session_reported_total{metric=\"rows_in\"}")).isEqualTo(100);
    assertThat(metric("udf_traffic_bytes_total{direction=\"out\",dispatcher=\"process\"}"))
        .isGreaterThan(800);
    assertThat(metric("udf_worker_resident_bytes{dispatcher=\"process\"}")).isGreaterThan(1 << 20);
    assertThat(metric("udf_worker_start_seconds_count")).isEqualTo(2);
    assertThat(metric("udf_session_wait_seconds_sum")).isPositive();

    String scrape = get("/metrics").body();
    assertThat(scrape).doesNotContain("tenant");
    assertThat(Files.readString(CHECKOUT.resolve("docs/operating.md")))
        .contains(
            scrape
                .lines()
                .filter(line -> line.startsWith("# TYPE"))
                .map(line -> "`" + line.split(" ")[2].replace("_max", "") + "`")
                .toList());
    String id = platform.bundleContext().getProperty(Constants.FRAMEWORK_UUID);
    ObjectName exits =
        new ObjectName("io.udfdispatch:platform=" + id + ",name=udf_worker_ends,cause=exited");
    assertThat(ManagementFactory.getPlatformMBeanServer().getAttribute(exits, "Count"))
        .isEqualTo(1L);
  }

  @Test
  void turnsBadWhileOneSpecificationsWorkersKeepFailingOrThereIsNoManager() throws Exception {
    deploy("flaky", STDIO + ", \"acme.copy\": \"2\"");
    platform = settings.set("unhealthyAfterFailures", 2).start();
    for (int round = 0; round < 3; round++) {
      failure(() -> run("flaky", "a", "raise ValueError()"));
    }
    failure(() -> run("flaky", "a", "os._exit(3)"));
    eventually(() -> assertThat(metric("udf_worker_ends_total{cause=\"exited\"}")).isOne());
    assertThat(get("/health")).isEqualTo(new Answer(200, "ok\n"));

    failure(() -> run("flaky", "b", "os._exit(3)"));
    run("python", "a", ECHO);
    eventually(() -> assertThat(get("/health").status()).isEqualTo(503));
    assertThat(get("/health").body())
        .isEqualTo(
            "The workers of 1 specification keep failing. The status page and udf:logs say why.\n");
    assertThat(getWithToken("/status.json").body())
        .contains("The workers of flaky have had 2 failures since", "exited with code 3");
    assertThat(metric(HEALTHY)).isZero();
    run("flaky", "a", ECHO);
    eventually(() -> assertThat(metric(HEALTHY)).isOne());

    deploy("absent", STDIO, folder.resolve("no-such-program").toString());
    eventually(
        () -> {
          failure(() -> run("absent", "a", ECHO));
          assertThat(metric("udf_worker_ends_total{cause=\"failed_to_start\"}")).isGreaterThan(1);
          assertThat(get("/health").status()).isEqualTo(503);
          assertThat(getWithToken("/status.json").body())
              .contains("The workers of absent", "no-such-program");
        });
    // The console forgets its runs when it restarts.
    installed(CONSOLE).stop();
    installed(CONSOLE).start();

    installed("io.udfdispatch.manager").stop();
    assertThat(get("/health").status()).isEqualTo(503);
    assertThat(getWithToken("/status.json").body()).contains("manager is not running");
    assertThat(metric(HEALTHY)).isZero();
    installed("io.udfdispatch.manager").start();
    assertThat(get("/health").status()).isEqualTo(200);
  }

  @Test
  void staysGoodWhileOneScopesFunctionKeepsEndingItsWorker() throws Exception {
    platform = settings.start();
    for (int round = 0; round < 5; round++) {
      failure(() -> run("python", "careless", "os._exit(3)"));
    }
    eventually(() -> assertThat(metric("udf_worker_ends_total{cause=\"exited\"}")).isEqualTo(5));
    assertThat(get("/health")).isEqualTo(new Answer(200, "ok\n"));

    run("python", "careful", ECHO);
    eventually(
        () ->
            assertThat(getWithToken("/status.json").body())
                .contains("The scope careless has had 5 failures in a row on python"));
    assertThat(metric(HEALTHY)).isOne();
  }

  @Test
  void showsOutputOnlyForTheTokenAndAnInheritedSecretToNobody() throws Exception {
    String secret = System.getenv("ACME_INHERITED");
    settings.set("unhealthyAfterFailures", 1);
    startWithShell();
    run(
        "python",
        "tenant",
        "udfdispatch.context().count(os.environ['ACME_INHERITED'], 1)\n" + ECHO);
    failure(
        () ->
            run(
                "python",
                "tenant",
                "print('my key is', os.environ['ACME_INHERITED'], flush=True)\nos._exit(3)"));
    eventually(() -> assertThat(get("/health").status()).isEqualTo(503));

    for (String path : List.of("/", "/status.json", "/health", "/metrics")) {
      assertThat(get(path).body()).doesNotContain(secret, "my key", "tenant", "python");
    }
    assertThat(get("/").status()).isEqualTo(401);
    assertThat(get("/status.json").status()).isEqualTo(401);
    assertThat(shell.run("udf:page")).isEqualTo(pageAddress() + "\n");
    assertThat(getWithToken("/status.json").body())
        .contains("my key is (hidden)")
        .doesNotContain(secret);
    assertThat(shell.run("udf:logs")).contains("my key is (hidden)").doesNotContain(secret);

    Path file = Files.writeString(folder.resolve("token"), "a-token-for-the-proxy\n");
    shell.run("udf:set consoleTokenFile " + file);
    assertThat(get("/status.json?token=a-token-for-the-proxy").status()).isEqualTo(200);
  }

  @Test
  void turnsBadWhileTheContainerDrains() throws Exception {
    platform = settings.start();
    WorkerSession last = open("python", WorkerScope.DEFAULT, "f", ECHO);

    platform.bundleContext().getBundle(0).stop();

    eventually(() -> assertThat(get("/health").status()).isEqualTo(503));
    assertThat(get("/health").body()).startsWith("The container is stopping");
    finish(last);
  }

  @Test
  void aSecondPlatformHasItsOwnMBeansAndCannotHaveThePort() throws Exception {
    platform = settings.start();
    assertThatThrownBy(settings::start)
        .hasMessageContaining(":" + port)
        .hasMessageContaining("Choose another consolePort");
    Platform second = settings.set("consolePort", 0).start();
    try {
      assertThat(beans())
          .filteredOn(name -> name.getKeyProperty("name").equals(HEALTHY))
          .hasSize(2);
    } finally {
      second.close();
    }
    assertThat(beans()).filteredOn(name -> name.getKeyProperty("name").equals(HEALTHY)).hasSize(1);
  }

  @Test
  void leavesNothingWhenItIsUpdatedOrUninstalled() throws Exception {
    startWithShell();
    assertThat(installed(CONSOLE).getHeaders().get(Constants.EXPORT_PACKAGE)).isNull();
    WeakReference<ClassLoader> first = use();
    new Swapper(platform.bundleContext(), CONSOLE).updateInPlace();
    WeakReference<ClassLoader> second = use();
    installed(CONSOLE).uninstall();

    listen(port).close();
    assertThat(beans()).isEmpty();
    assertThat(Census.allThreads())
        .noneMatch(name -> name.startsWith("udf-console") || name.equals("HTTP-Dispatcher"));
    assertThat(shell.run("help")).doesNotContain("udf:");
    eventually(
        () -> {
          System.gc();
          assertThat(first.refersTo(null) && second.refersTo(null)).as("collected").isTrue();
        });
    run("python", "a", ECHO);
  }

  /** Has the console's code run on every kind of thread that outlives it. */
  private WeakReference<ClassLoader> use() throws Exception {
    run("python", "a", ECHO);
    failure(() -> run("python", "a", "raise ValueError()"));
    for (String path : List.of("/", "/status.json", "/metrics", "/health")) {
      assertThat(getWithToken(path).status()).isEqualTo(200);
    }
    shell.run("udf:workers; udf:logs; udf:page; help udf:set; udf:set unhealthyForMillis 1000");
    MBeanServer jmx = ManagementFactory.getPlatformMBeanServer();
    for (ObjectName name : beans()) {
      jmx.getAttribute(name, jmx.getMBeanInfo(name).getAttributes()[0].getName());
    }
    return new WeakReference<>(installed(CONSOLE).adapt(BundleWiring.class).getClassLoader());
  }
}

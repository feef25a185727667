package io.udfdispatch.itests.felix;

import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.Command;
import io.udfdispatch.api.Input;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.fixtures.Background;
import io.udfdispatch.fixtures.Census;
import io.udfdispatch.fixtures.Swapper;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import org.junit.Test;
import org.osgi.framework.Bundle;

/** What single sessions see of a swap, on each dispatcher bundle. */
public class SwapIT extends OnFelix {
  @Test
  public void chainedSessionsSurviveASwapSideBySide() throws Exception {
    // With no time to drain, only a swap that does not drain at all lets the first one live.
    setDrainTime(Duration.ZERO);
    for (Route route : Route.values()) {
      Swapper swapper = new Swapper(context, route.bundle);
      try (Tripling first = new Tripling(manager, route.worker()).stream(1)) {
        Bundle old = swapper.installBeside();

        assertThat(chainTo(first, route)).isEqualTo(swapper.version());

        assertThat(first.version()).isEqualTo(old.getVersion().toString());
        swapper.uninstall(old);
        // A caller may keep a session that has ended.
        assertThat(swapper.awaitCollection()).isEmpty();
      }
    }
  }

  @Test
  public void chainedSessionsSurviveASwapInPlaceWhileOtherScopesWaitForTheNewVersion()
      throws Exception {
    setDrainTime(Duration.ofMinutes(10));
    for (Route route : Route.values()) {
      Swapper swapper = new Swapper(context, route.bundle);
      try (Tripling first = new Tripling(manager, route.worker()).stream(1)) {
        String name = first.session.dispatcher().factory().name();
        Background<?> update =
            Background.call(
                () -> {
                  swapper.updateInPlace();
                  return true;
                });
        eventually(
            () ->
                assertThat(manager.snapshot().factories())
                    .noneMatch(factory -> factory.name().equals(name)));
        Background<String> other =
            Background.call(() -> Tripling.run(manager, route.worker(), WorkerScope.named("other")))
                .awaitBlocked();

        assertThat(chainTo(first, route)).isEqualTo(first.version());

        update.get();
        assertThat(other.get()).isEqualTo(swapper.version()).isNotEqualTo(first.version());
        assertThat(swapper.awaitCollection()).isEmpty();
      }
    }
  }

  /** Felix keeps a thread for good if it has lost a race to define a class of any bundle. */
  @Test
  public void threadsThatAreKeptAfterTheirEndDoNotKeepTheirBundle() throws Exception {
    for (Route route : Route.values()) {
      Swapper swapper = new Swapper(context, route.bundle);
      Set<Thread> kept;
      try (Tripling session = new Tripling(manager, route.worker()).stream(1)) {
        kept = Set.copyOf(Thread.getAllStackTraces().keySet());
        session.finish();
      }

      swapper.updateInPlace();

      assertThat(swapper.awaitCollection()).isEmpty();
      assertThat(kept).anyMatch(thread -> thread.getName().startsWith("udf-") && !thread.isAlive());
    }
  }

  /** Opens a second session on this thread, runs both to their end, and returns its version. */
  private String chainTo(Tripling first, Route route) {
    try (Tripling second = new Tripling(manager, route.worker())) {
      for (int batch = 0; batch < 5; batch++) {
        first.stream(1);
        second.stream(1);
      }
      first.finish();
      second.finish();
      return second.version();
    }
  }

  @Test
  public void aSessionThatOutlastsTheDrainTimeGetsAnErrorWhoseRetryWorks() throws Exception {
    setDrainTime(Duration.ofSeconds(1));
    for (Route route : Route.values()) {
      Swapper swapper = new Swapper(context, route.bundle);
      outlast(swapper, route);
      assertThat(swapper.awaitCollection()).isEmpty();
      assertThat(Tripling.run(manager, route.worker())).isEqualTo(swapper.version());
      manager.release(WorkerScope.DEFAULT);
      eventually(() -> assertThat(Census.processes()).isEmpty());
    }
  }

  /** Apart, since an exception that is kept also keeps the classes in its stack trace. */
  private void outlast(Swapper swapper, Route route) throws Exception {
    try (Tripling slow = new Tripling(manager, route.worker()).stream(1)) {
      Background<?> reader =
          Background.call(() -> slow.session.pull(() -> Input.AFTER_OUTPUT)).awaitBlocked();

      swapper.updateInPlace();

      assertThat(Census.processes()).isEmpty();
      UdfException failure = reader.failure(UdfException.class);
      assertThat(failure.summary()).contains("was removed", "outlasted the drain time of 1 s");
      assertThat(failure.isRetryable()).isTrue();
    }
  }

  @Test
  public void aBrokenNewVersionLeavesTheOldOneServing() throws Exception {
    survivesVersionsWithout(
        Route.GRPC, ".*DirectFactory.class", ".*/io/netty/.*", ".*/io/grpc/internal/.*");
    survivesVersionsWithout(
        Route.PROCESS,
        ".*Factory.class",
        ".*/frames/.*",
        ".*/PipeStream.class",
        ".*/Receiver.class");
  }

  /** They fail ever later: on activation, on making a dispatcher, on reaching a worker. */
  private void survivesVersionsWithout(Route route, String... missingFiles) throws Exception {
    Swapper swapper = new Swapper(context, route.bundle);
    try (Tripling open = new Tripling(manager, route.worker()).stream(1)) {
      for (String missing : missingFiles) {
        Bundle broken = swapper.installWithout(path -> path.matches(missing));

        assertThat(Tripling.run(manager, route.worker())).as(missing).isEqualTo(swapper.version());

        open.stream(1);
        swapper.uninstall(broken);
      }
      open.finish();
    }
    assertThat(swapper.awaitCollection()).isEmpty();
  }

  @Test
  public void anEnvironmentSurvivesBothKindsOfSwapAndIsCleanedUpOnceInTheEnd() throws Exception {
    for (Route route : Route.values()) {
      Path home = Files.createDirectory(context.getDataFile(route.name()).toPath());
      WorkerSpecification.Builder worker =
          route
              .worker()
              .verification(in(home, "test -e ready"))
              .installation(in(home, "touch ready; echo installed >> log"))
              .cleanup(in(home, "rm ready; echo removed >> log"));
      Swapper swapper = new Swapper(context, route.bundle);
      Tripling.run(manager, worker);

      swapper.uninstall(swapper.installBeside());
      assertThat(Tripling.run(manager, worker)).isEqualTo(swapper.version());
      swapper.updateInPlace();
      assertThat(Tripling.run(manager, worker)).isEqualTo(swapper.version());

      assertThat(home.resolve("log")).hasContent("installed");
      manager.release(WorkerScope.DEFAULT);
      eventually(() -> assertThat(home.resolve("log")).hasContent("installed\nremoved"));
    }
  }

  private static Command in(Path folder, String script) {
    return Command.of("sh", "-c", "cd \"$0\" && { " + script + "; }", folder.toString());
  }
}

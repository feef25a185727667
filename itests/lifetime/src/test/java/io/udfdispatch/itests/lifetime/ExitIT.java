package io.udfdispatch.itests.lifetime;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.DispatcherManager;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.embedded.Platform;
import io.udfdispatch.fixtures.Census;
import io.udfdispatch.fixtures.Numbers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** An application gets SIGTERM, and has a shutdown hook of its own. */
class ExitIT extends OnPlatform {
  private static final String SLOW_ECHO = "time.sleep(1)\nreturn batch";

  enum Hook {
    FINISHES_A_SESSION,
    CLOSES_THE_PLATFORM,
    OPENS_A_SESSION
  }

  public static void main(String[] arguments) throws InterruptedException {
    Hook hook = Hook.valueOf(arguments[0]);
    Platform.Builder builder = Platform.builder().set("drainTimeMillis", MINUTES.toMillis(10));
    Platform platform = builder.exitHook(hook != Hook.OPENS_A_SESSION).start();
    DispatcherManager manager = platform.manager();
    Supplier<WorkerSession> open =
        () -> manager.open(Language.PYTHON.worker().build(), A, python(SLOW_ECHO).build());
    WorkerSession session = open.get();
    Runnable task =
        switch (hook) {
          case FINISHES_A_SESSION -> () -> report(session);
          case CLOSES_THE_PLATFORM ->
              () -> {
                eventually(() -> assertThat(manager.snapshot().factories()).isEmpty());
                platform.close();
                report(session);
              };
          case OPENS_A_SESSION ->
              () -> {
                report(session);
                report(open.get());
                platform.close();
              };
        };
    Runtime.getRuntime().addShutdownHook(new Thread(task));
    System.out.println("ready");
    MINUTES.sleep(5);
  }

  private static void report(WorkerSession session) {
    try {
      System.out.println("got " + drain(session, new Numbers(7, 1, 1)));
    } catch (UdfException e) {
      System.out.println("got " + e.kind());
    }
  }

  @Test
  void anOpenSessionGetsTheDrainTime() throws Exception {
    assertThat(terminate(Hook.FINISHES_A_SESSION)).containsExactly("got [7]");
  }

  @Test
  void closeCutsTheDrainShort() throws Exception {
    assertThat(terminate(Hook.CLOSES_THE_PLATFORM)).containsExactly("got UNAVAILABLE");
  }

  @Test
  void withoutOurHookThePlatformServesUntilTheApplicationClosesIt() throws Exception {
    assertThat(terminate(Hook.OPENS_A_SESSION)).containsExactly("got [7]", "got [7]");
  }

  /** Returns what the hook has reported, once the host has ended and left nothing behind. */
  private List<String> terminate(Hook hook) throws Exception {
    Path output = folder.resolve("host");
    Process host =
        host("host", ExitIT.class, List.of("-Djava.io.tmpdir=" + sockets), hook.name()).start();
    try {
      eventually(() -> assertThat(output).content().contains("ready\n"));
      List<Long> children = host.descendants().map(ProcessHandle::pid).toList();
      host.destroy();
      assertThat(host.waitFor(1, MINUTES)).as("the host has ended").isTrue();
      assertThat(children).isNotEmpty().noneMatch(Census::isRunning);
      return Files.readAllLines(output).stream().filter(line -> line.startsWith("got ")).toList();
    } finally {
      host.destroyForcibly().waitFor(1, MINUTES);
    }
  }
}

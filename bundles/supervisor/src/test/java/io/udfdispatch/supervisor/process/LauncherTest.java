package io.udfdispatch.supervisor.process;

import static io.udfdispatch.fixtures.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.Command;
import io.udfdispatch.fixtures.Census;
import io.udfdispatch.fixtures.ManualTimer;
import io.udfdispatch.support.Threads;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each runs with this system's best tools, and with those that macOS has: perl and ps. */
class LauncherTest {
  private static final Duration GRACE = Duration.ofMillis(200);
  private static final String NOTE = "echo $$; exec sleep 600";

  /** Each child prints its pid. The last three are orphans, or have left the group, or both. */
  private static final String FAMILY =
      """
      detach() { perl -MPOSIX -e 'POSIX::setsid(); exec @ARGV' "$@"; }
      sh -c "$NOTE" &
      sh -c "trap '' TERM; $NOTE" &
      (env -i PATH="$PATH" sh -c "$NOTE" &)
      detach env -i PATH="$PATH" sh -c "$NOTE" &
      (detach sh -c "trap '' TERM; $NOTE" &)
      exec sleep 600
      """;

  private final Threads threads = new Threads("test");
  private final List<String> output = new CopyOnWriteArrayList<>();

  /** A host of one process, for a test to kill. */
  public static void main(String[] arguments) throws Exception {
    LauncherTest host = new LauncherTest();
    ChildProcess child = host.family(Boolean.parseBoolean(arguments[0]), FAMILY);
    System.out.println(child.pid() + " " + String.join(" ", host.output) + " " + watchdog().pid());
    child.exit().get(2, TimeUnit.MINUTES);
  }

  private Launcher launcher(boolean portable) {
    return portable
        ? new Launcher(Launcher.byPerl().orElseThrow(), false, threads, new ManualTimer())
        : new Launcher(threads, new ManualTimer());
  }

  private ChildProcess launch(Launcher launcher, String script) throws IOException {
    Command command = Command.of("sh", "-c", script).withEnvironment(Map.of("NOTE", NOTE));
    return launcher.launch(
        command,
        new LaunchOptions(true, List.of(), 0),
        Launcher.Stdio.LOGGED,
        "child",
        threads,
        this::note);
  }

  /** A shell reports the signals that its children get. */
  private void note(String line) {
    if (!line.matches(".*(Terminated|Killed).*")) {
      output.add(line);
    }
  }

  private ChildProcess family(boolean portable, String script) throws IOException {
    ChildProcess child = launch(launcher(portable), script);
    await().until(() -> output.size() == 5);
    return child;
  }

  private static List<ProcessHandle> watchdogs() {
    return ProcessHandle.current()
        .children()
        .filter(child -> child.info().commandLine().orElse("").contains("udf-watchdog"))
        .toList();
  }

  private static ProcessHandle watchdog() {
    return await().until(LauncherTest::watchdogs, found -> found.size() == 1).get(0);
  }

  @AfterEach
  void nothingIsLeft() {
    assertThat(threads.awaitEnd(Duration.ofSeconds(30))).isEmpty();
    await().until(() -> Census.processes().isEmpty());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void everyDescendantEndsWithTheProcess(boolean portable) throws IOException {
    ChildProcess child = family(portable, FAMILY);

    child.stop(GRACE);

    assertThat(output).noneMatch(pid -> Census.isRunning(Long.parseLong(pid)));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anExitIsSeenThoughChildrenHoldThePipesAndTheyAreEndedAfterwards(boolean portable)
      throws Exception {
    ChildProcess child = family(portable, FAMILY);
    child.tree().searchCheaply();

    ProcessHandle.of(child.pid()).orElseThrow().destroyForcibly();

    assertThat(child.exit().get(60, TimeUnit.SECONDS).signal()).contains("SIGKILL");
    assertThat(output).allMatch(pid -> Census.isRunning(Long.parseLong(pid)));
    child.stop(GRACE);
    assertThat(output).noneMatch(pid -> Census.isRunning(Long.parseLong(pid)));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void stoppingOneProcessSparesAnothersOrphans(boolean portable) throws IOException {
    Launcher launcher = launcher(portable);
    ChildProcess kept = launch(launcher, FAMILY);
    await().until(() -> output.size() == 5);

    launch(launcher, "exec sleep 600").stop(GRACE);

    assertThat(output).allMatch(pid -> Census.isRunning(Long.parseLong(pid)));
    kept.stop(GRACE);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theWatchdogEndsEverythingWhenTheHostIsKilled(boolean portable, @TempDir Path folder)
      throws Exception {
    assertKilledHostLeavesNothing(portable, folder, System.getenv("PATH"));
  }

  @Test
  @Tag("busybox")
  void theWatchdogWorksWithTheToolsOfBusyBox(@TempDir Path folder) throws Exception {
    Path busyBox = Path.of(Programs.resolve("busybox"));
    for (String tool : List.of("awk", "cat", "cut", "grep", "sed", "setsid", "sleep")) {
      Files.createSymbolicLink(folder.resolve(tool), busyBox);
    }

    assertKilledHostLeavesNothing(false, folder, folder + ":" + System.getenv("PATH"));
  }

  private void assertKilledHostLeavesNothing(boolean portable, Path folder, String path)
      throws Exception {
    Path pids = folder.resolve("pids");
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    ProcessBuilder builder =
        new ProcessBuilder(
                java,
                "-XX:-UsePerfData",
                "-cp",
                System.getProperty("java.class.path"),
                getClass().getName(),
                "" + portable)
            .redirectOutput(pids.toFile());
    builder.environment().put("PATH", path);
    Process host = builder.start();
    try {
      await().until(() -> Files.readString(pids).endsWith("\n"));
    } finally {
      host.destroyForcibly();
    }

    List<String> all = List.of(Files.readString(pids).strip().split(" "));
    assertThat(all).hasSize(7);
    List<ProcessHandle> started =
        all.stream().flatMap(pid -> ProcessHandle.of(Long.parseLong(pid)).stream()).toList();
    try {
      await()
          .atMost(Duration.ofSeconds(10))
          .until(() -> all.stream().map(Long::valueOf).noneMatch(Census::isRunning));
    } finally {
      started.forEach(ProcessHandle::destroyForcibly);
    }
  }

  @Test
  void aWatchdogThatIsKilledIsReplacedAndToldOfEveryGroup() throws IOException {
    ChildProcess child =
        launch(launcher(false), "trap 'echo asked' URG; echo ready; while :; do sleep 0.02; done");
    await().until(() -> output.contains("ready"));
    ProcessHandle first = watchdog();

    first.destroyForcibly();

    await().until(() -> !watchdog().equals(first));
    child.askForStack();
    await().until(() -> output.contains("asked"));
    child.stop(GRACE);
    assertThat(watchdogs()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theLoadersVariablesArrive(boolean portable) throws IOException {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    // One of the system's own programs would not show them on macOS.
    Command command =
        Command.of(
                java, "-cp", System.getProperty("java.class.path"), PrintsVariable.class.getName())
            .withEnvironment(Map.of("DYLD_NOTE", "kept"));
    ChildProcess child =
        launcher(portable)
            .launch(
                command,
                new LaunchOptions(true, List.of(), 0),
                Launcher.Stdio.LOGGED,
                "child",
                threads,
                output::add);

    child.exit().orTimeout(60, TimeUnit.SECONDS).join();
    child.stop(GRACE);

    assertThat(output).endsWith("kept");
  }

  static final class PrintsVariable {
    public static void main(String[] arguments) {
      System.out.println(System.getenv("DYLD_NOTE"));
    }
  }

  @Test
  void aStoppedProcessGetsToHandleSigterm() throws IOException {
    ChildProcess child =
        launch(
            launcher(false), "trap 'echo tidy; exit' TERM; echo ready; kill -STOP $$; sleep 600");
    await().until(() -> output.contains("ready"));

    child.stop(Duration.ofSeconds(30));

    assertThat(output).contains("tidy");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aChildsMemoryAndTimeCount(boolean portable) throws IOException {
    String hog =
        "perl -e '$| = 1; $x = \"x\" x ($ARGV[0] << 20); print \"big\\n\"; 1 while 1' 50 & wait";
    ChildProcess child = launch(launcher(portable), hog);

    await()
        .untilAsserted(
            () -> {
              child.tree().searchCheaply();
              assertThat(child.tree().unsharedBytes()).isBetween(50L << 20, 150L << 20);
              assertThat(child.tree().cpuTime()).isGreaterThan(Duration.ofMillis(100));
            });
    child.stop(GRACE);
  }

  @ParameterizedTest
  @CsvSource({"0:01.50, PT1.5S", "125:03.00, PT2H5M3S", "01:02:03, PT1H2M3S", "2-01:00:00, PT49H"})
  void eachSystemsSpellingOfProcessorTimeIsRead(String text, Duration time) {
    assertThat(PsCommand.time(text)).isEqualTo(time);
  }
}

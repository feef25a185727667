package io.udfdispatch.cli.container;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.udfdispatch.cli.Terminal;
import io.udfdispatch.cli.Terminal.Result;
import io.udfdispatch.example.tips.Tips;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** How a container ends, and what must not end it. */
class ContainerStopIT extends ContainerCase {
  private static final String CTRL_C = "\003";
  private static final String CTRL_D = "\004";
  private static final String ON_A_TERMINAL =
      "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";

  /** The trap keeps this shell alive through Ctrl-C, and is not inherited. */
  private static final String KEEPING_MODES =
      """
      trap : INT; stty rows 50 cols 250; before=$(stty -g)
      "$@" || exit; [ "$before" = "$(stty -g)" ] && echo "modes restored"
      """;

  @Test
  void sigtermDrainsAllDispatchersAtOnceBeforeTheApplicationStops() throws Exception {
    start(container("--set", "drainTimeMillis=10000"));
    ask("probe:open quick pipes", "quick is open");
    ask("probe:open slow pipes", "slow is open on process");
    ask("probe:open slower socket", "slower is open on grpc-direct");
    List<ProcessHandle> workers = process.descendants().toList();

    signal("TERM");
    awaitLog("Waiting up to 10 s for 3 open sessions.");
    signal("TERM");
    assertThat(ask("probe:open late socket", "late "))
        .isEqualTo(
            "late failed: UNAVAILABLE, retryable: The container is stopping, and takes no new"
                + " sessions.");
    assertThat(ask("probe:finish quick", "quick ")).isEqualTo("quick finished");

    Result result = awaitCleanEnd();
    assertThat(result.out().lines().filter(line -> line.matches("slow(er)? failed.*")))
        .hasSize(2)
        .allMatch(line -> line.contains("UNAVAILABLE, retryable"))
        .allMatch(line -> line.contains("container stopped, and it outlasted the drain time"));
    assertThat(result.err()).doesNotContain("WARN", "ERROR");
    assertThat(workers).isNotEmpty().noneMatch(ProcessHandle::isAlive);
  }

  @Test
  void withStdinClosedItRestsUntilSigint() throws Exception {
    ProcessBuilder command = container("--deploy", "made/here");
    command.command().addAll(0, List.of("sh", "-c", "exec \"$@\" <&-", "sh"));
    assertThat(start(command)).contains("made/here").endsWith("Status page: none");

    await().atMost(PATIENCE).until(this::rests);
    signal("INT");

    Result result = awaitCleanEnd();
    assertThat(result.out()).isEmpty();
    assertThat(result.err()).hasLineCount(3).contains("Stopping on SIGINT");
    assertThat(terminal.folder.resolve("made/here")).isEmptyDirectory();
  }

  private boolean rests() throws InterruptedException {
    Duration before = process.info().totalCpuDuration().orElseThrow();
    Thread.sleep(500);
    return process.info().totalCpuDuration().orElseThrow().minus(before).toMillis() < 50;
  }

  @Test
  void withNoShellStdinIsLeftAloneAndASecondSigintEndsTheDrain() throws Exception {
    drop("probe.jar", probe("1.0.0").header("Probe-Opens", "pipes").bytes());
    ProcessBuilder command = container("--no-shell", "--set", "drainTimeMillis=3600000");
    start(command.redirectInput(terminal.write("commands", "exit\n").toFile()));

    signal("INT");
    awaitLog("Stopping on SIGINT");
    awaitLog("Waiting up to 60 min for 1 open session.");
    signal("INT");

    assertThat(awaitCleanEnd().out()).startsWith("own failed: UNAVAILABLE, retryable");
  }

  @Test
  @Tag("python")
  void onATerminalCtrlCSparesTheWorkersAndLeavingDrains() throws Exception {
    String python = System.getenv("VIRTUAL_ENV") + "/bin/python";
    deployTheExample(python);
    ProcessBuilder command = container("--set", "drainTimeMillis=1000");
    command
        .command()
        .addAll(0, List.of(python, "-c", ON_A_TERMINAL, "sh", "-c", KEEPING_MODES, "sh"));
    command.environment().put("TERM", "xterm");
    command.environment().merge("UDF_JAVA_OPTIONS", " -Duser.home=..", String::concat);
    process = command.start();
    awaitOutput("Ready");
    awaitPrompt();
    ask("probe:open a pipes", "a is open");
    awaitPrompt();
    ask("probe:tips", "[20.0, 25.0]");

    awaitPrompt();
    type("half a line");
    for (int presses = 0; presses < 100; presses++) {
      type(CTRL_C);
      Thread.sleep(15);
    }
    awaitPrompt();
    ask("echo (probe:version); sleep 3600", "probe 1.0.0");
    type(CTRL_C);
    awaitPrompt();
    ask("probe:finish a", "a finished");
    awaitPrompt();
    ask("probe:open b pipes", "b is open");
    awaitPrompt();
    type(CTRL_D);

    Result result = terminal.finish(process).succeeded();
    assertThat(result.out())
        .containsSubsequence(
            "Waiting up to 1 s for 1 open session",
            "b failed: UNAVAILABLE, retryable",
            "Stopped.",
            "modes restored")
        .doesNotContain("WARN", "ERROR", "\tat ");
  }

  /** The terminal then takes keys one by one, and has stopped changing its modes. */
  private void awaitPrompt() {
    await()
        .atMost(PATIENCE)
        .during(Duration.ofMillis(200))
        .pollInterval(Duration.ofMillis(50))
        .untilAsserted(() -> assertThat(terminal.outputSoFar()).endsWith("udf> "));
  }

  private void deployTheExample(String python) throws Exception {
    Path jar = Path.of(Tips.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    drop("tips.jar", Files.readAllBytes(jar));
    drop(
        "python.json",
        Files.readString(Terminal.CHECKOUT.resolve("examples/vectors/python.json"))
            .replace("python3", python)
            .replace("/opt/udf-dispatch", Terminal.HOME.toString()));
  }

  @Test
  void whatCannotBeUsedIsRefusedAtTheStart() throws Exception {
    terminal.run("container", "--deploy", "batch.bin").failed(2, "batch.bin", "not a folder");
    terminal.run("container", "--deploy", "batch.bin/below").failed(2, "Cannot create");
    terminal.run("container", "--deploy", "a,b").failed(2, "a,b", "comma");

    Result result = terminal.finish(container("--set", "maxWorkers=-1").start());
    result.failed(2, "maxWorkers");
    assertThat(result.err()).hasLineCount(1);
  }
}

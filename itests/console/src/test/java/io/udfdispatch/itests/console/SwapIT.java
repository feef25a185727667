package io.udfdispatch.itests.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.fixtures.Background;
import io.udfdispatch.fixtures.TestJar;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.osgi.framework.Constants;

class SwapIT extends OnConsole {
  private static final String PROCESS = "io.udfdispatch.process";

  private List<String> versions() {
    return Stream.of(platform.bundleContext().getBundles())
        .filter(bundle -> PROCESS.equals(bundle.getSymbolicName()))
        .map(bundle -> bundle.getVersion().toString())
        .toList();
  }

  private WorkerSession open() {
    return open("python", WorkerScope.DEFAULT, "f", ECHO);
  }

  private static Background<String> waitingSwap(Gogo.Line line, Path jar) {
    Background<String> swap = Background.call(() -> line.execute("udf:swap " + jar));
    eventually(() -> assertThat(line.printed()).contains("Waiting up to 5 min for 1 session"));
    return swap;
  }

  @Test
  void waitsForTheOldSessionsAndCanBeInterruptedAndTakenUpAgain() throws Exception {
    startWithShell();
    String old = versions().get(0);
    WorkerSession early = open();
    Path jar = processJar("9.0.0", path -> false);

    Gogo.Line first = shell.new Line();
    Background<String> interrupted = waitingSwap(first, jar);
    assertThat(shell.refusal("udf:swap " + jar)).contains("Another swap");
    first.interrupt();
    interrupted.failure(Exception.class);
    eventually(() -> assertThat(first.printed()).contains("Run the command again"));
    eventually(
        () ->
            assertThat(shell.refusal("udf:swap " + folder.resolve("python.json")))
                .contains("not a whole jar"));
    assertThat(versions()).containsExactly(old, "9.0.0");

    Background<String> swap = waitingSwap(shell.new Line(), jar);
    WorkerSession late = open();
    assertThat(late.dispatcher().factory().version()).isEqualTo("9.0.0");
    assertThat(shell.run("udf:dispatchers"))
        .containsPattern("process +9.0.0 +serving")
        .containsPattern("process +" + old + " +draining")
        .containsPattern("Draining:\n.*\nprocess " + old + " +python +1 ");
    finish(early);
    assertThat(swap.get()).endsWith("Uninstalled " + PROCESS + " " + old + ".\n");
    assertThat(versions()).containsExactly("9.0.0");

    // The same path now holds a newer jar, and a session outlasts the wait.
    shell.run("udf:set drainTimeMillis 1");
    assertThat(shell.run("udf:swap --wait 0 " + processJar("9.1.0", path -> false)))
        .contains("with 1 session left");
    assertThat(failure(() -> finish(late)).isRetryable()).isTrue();
    assertThat(versions()).containsExactly("9.1.0");
    finish(open());
  }

  @Test
  void goesBackUnderLoadAndFailsNoSession() throws Exception {
    // With no drain time, only the command's own wait keeps a session alive.
    settings.set("drainTimeMillis", 0);
    startWithShell();
    AtomicBoolean done = new AtomicBoolean();
    Set<String> used = ConcurrentHashMap.newKeySet();
    Runnable caller =
        () -> {
          while (!done.get()) {
            WorkerSession session = open();
            finish(session);
            used.add(session.dispatcher().factory().version());
          }
        };
    List<Background<Boolean>> callers = List.of(Background.run(caller), Background.run(caller));
    try {
      for (String version : List.of("9.0.0", "0.0.2", "0.0.1")) {
        WorkerSession held = open();
        Gogo.Line line = shell.new Line();
        Path jar = processJar(version, path -> false);
        Background<String> swap = Background.call(() -> line.execute("udf:swap " + jar));
        eventually(() -> assertThat(line.printed()).contains("Waiting up to"));
        eventually(() -> assertThat(used).contains(version));
        assertThat(swap.isDone()).isFalse();

        finish(held);
        assertThat(swap.get()).contains("Uninstalled");
        assertThat(versions()).containsExactly(version);
      }
    } finally {
      done.set(true);
    }
    callers.forEach(Background::get);
  }

  @Test
  void anInterruptedWayBackHoldsUntilTheOperatorSwapsAgain() throws Exception {
    startWithShell();
    shell.run("udf:swap " + processJar("9.0.0", path -> false));
    WorkerSession early = open();
    interruptSwapTo("0.0.1");

    WorkerSession late = open();
    assertThat(late.dispatcher().factory().version()).isEqualTo("0.0.1");
    finish(late);
    shell.run("udf:swap " + processJar("9.0.0", path -> false));
    assertThat(versions()).containsExactly("9.0.0");
    finish(early);
  }

  @Test
  void leavesTheOldVersionServingWhateverIsWrongWithTheNew() throws Exception {
    startWithShell();
    List<String> old = versions();
    // Nothing is running, so only the command itself can find this out.
    assertThat(
            shell.refusal(
                "udf:swap " + processJar("9.0.0", path -> path.endsWith("/MemoryFile.class"))))
        .contains("its dispatcher process fails", "MemoryFile", "has been removed");

    WorkerSession early = open();
    Path other = folder.resolve("other.jar");
    assertThat(shell.refusal("udf:swap " + other)).contains("There is no file");
    assertThat(shell.refusal("udf:swap " + Files.writeString(other, "text")))
        .contains("not a whole jar");
    assertThat(shell.refusal("udf:swap " + new TestJar().write(other))).contains("is no bundle");
    assertThat(shell.refusal("udf:swap " + TestJar.bundle("stranger").write(other)))
        .contains("nothing to swap");
    assertThat(shell.refusal("udf:swap " + newer("io.udfdispatch.manager").write(other)))
        .contains("offers no dispatcher");
    assertThat(shell.refusal("udf:swap " + processJar(old.get(0), path -> false)))
        .contains("is installed already");
    assertThat(
            shell.refusal(
                "udf:swap " + processJar("0.0.1", path -> path.endsWith("/MemoryFile.class"))))
        .contains("its dispatcher process fails", "serves as before");
    assertThat(shell.refusal("udf:swap " + processJar("new", path -> false)))
        .contains("its manifest is wrong", "invalid version");
    assertThat(
            shell.refusal(
                "udf:swap " + newer(PROCESS).header("Import-Package", "absent").write(other)))
        .contains("no bundle exports the package absent");
    assertThat(shell.refusal("udf:swap " + newer(PROCESS).write(other)))
        .contains("does not offer the dispatcher process");
    assertThat(versions()).isEqualTo(old);

    // One that is lost during the wait.
    Background<String> swap = waitingSwap(shell.new Line(), processJar("9.0.0", path -> false));
    platform.bundleContext().getBundle("udf-swap:" + PROCESS + "/9.0.0").stop();
    assertThat(swap.failure(Exception.class)).hasMessageContaining("serves as before");
    assertThat(versions()).isEqualTo(old);
    finish(early);
    finish(open());
  }

  @Test
  void aFailedSwapKeepsAVersionThatItDidNotInstall() throws Exception {
    startWithShell();
    String old = versions().get(0);
    Path broken = processJar("0.0.1", path -> path.endsWith("/MemoryFile.class"));
    platform.bundleContext().installBundle(broken.toUri().toString(), Files.newInputStream(broken));

    assertThat(shell.refusal("udf:swap " + broken))
        .contains("its dispatcher process fails", "0.0.1 stays installed");
    assertThat(versions()).containsExactly(old, "0.0.1");
    finish(open());
  }

  @Test
  void aFailedWayBackKeepsAVersionThatAnEarlierSwapInstalled() throws Exception {
    startWithShell();
    shell.run("udf:swap " + processJar("9.0.0", path -> false));
    WorkerSession early = open();
    interruptSwapTo("9.1.0");
    WorkerSession late = open();

    Background<String> back = waitingSwap(shell.new Line(), processJar("9.0.0", path -> false));
    finish(early);
    platform.bundleContext().getBundle("udf-swap:" + PROCESS + "/9.0.0").stop();

    assertThat(back.failure(Exception.class)).hasMessageContaining("9.0.0 stays installed");
    assertThat(versions()).containsExactly("9.0.0", "9.1.0");
    finish(late);
  }

  @Test
  void anInterruptedWayBackFromABuiltInVersionCanBeUndone() throws Exception {
    startWithShell();
    String builtIn = versions().get(0);
    WorkerSession early = open();
    interruptSwapTo("0.0.1");

    shell.run("udf:swap " + processJar(builtIn, path -> false));

    assertThat(versions()).containsExactly(builtIn);
    finish(early);
    finish(open());
  }

  private void interruptSwapTo(String version) throws Exception {
    Gogo.Line line = shell.new Line();
    Background<String> swap = waitingSwap(line, processJar(version, path -> false));
    line.interrupt();
    swap.failure(Exception.class);
    eventually(() -> assertThat(line.printed()).contains("Version " + version + " takes new"));
    // Only once the swap has ended does another get as far as reading its jar.
    eventually(
        () ->
            assertThat(shell.refusal("udf:swap " + folder.resolve("python.json")))
                .contains("not a whole jar"));
  }

  private static TestJar newer(String symbolicName) {
    return TestJar.bundle(symbolicName).header(Constants.BUNDLE_VERSION, "9.0.0");
  }
}

package io.udfdispatch.supervisor.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.Command;
import io.udfdispatch.fixtures.ChildJvm;
import io.udfdispatch.fixtures.ManualTimer;
import io.udfdispatch.support.Threads;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class NoDescriptorsTest {
  /** Stops a process while it can open no file. Exits with 0 if that process has ended. */
  public static void main(String[] arguments) throws IOException {
    Launcher launcher = new Launcher(new Threads("test"), new ManualTimer());
    // Once beforehand, since classes cannot be loaded from a folder without a descriptor.
    launch(launcher).stop(Duration.ofSeconds(5));
    ChildProcess child = launch(launcher);
    List<InputStream> hoard = new ArrayList<>();
    try {
      while (hoard.size() < 1000) {
        hoard.add(new FileInputStream("/dev/null"));
      }
    } catch (IOException expected) {
      child.stop(Duration.ofSeconds(5));
    }
    boolean left = child.isAlive();
    for (InputStream file : hoard) {
      file.close();
    }
    child.kill();
    System.exit(left ? 1 : 0);
  }

  private static ChildProcess launch(Launcher launcher) throws IOException {
    return launcher.launch(
        Command.of("sleep", "600"),
        new LaunchOptions(true, List.of(), 0),
        Launcher.Stdio.LOGGED,
        "child",
        new Threads("test"),
        line -> {});
  }

  @Test
  void aProcessIsEndedEvenIfTheHostCanOpenNoFile() throws Exception {
    List<String> words = new ArrayList<>(List.of("sh", "-c", "ulimit -n 256 && exec \"$@\"", "sh"));
    words.addAll(ChildJvm.words());
    words.addAll(List.of("-cp", System.getProperty("java.class.path"), getClass().getName()));
    Process host = new ProcessBuilder(words).redirectErrorStream(true).start();
    try {
      assertThat(host.waitFor(1, TimeUnit.MINUTES)).isTrue();
      assertThat(host.exitValue()).as("%s", host.inputReader().lines().toList()).isZero();
    } finally {
      host.destroyForcibly();
    }
  }
}

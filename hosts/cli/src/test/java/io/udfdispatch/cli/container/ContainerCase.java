package io.udfdispatch.cli.container;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.InputBatch;
import io.udfdispatch.cli.Terminal;
import io.udfdispatch.cli.Terminal.Result;
import io.udfdispatch.cli.TerminalCase;
import io.udfdispatch.embedded.Platform;
import io.udfdispatch.fixtures.Numbers;
import io.udfdispatch.fixtures.TestJar;
import io.udfdispatch.support.Deadline;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.jar.JarEntry;
import java.util.jar.JarInputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A real udf container, with a deploy folder that has {@link Probe} and what that needs. */
abstract class ContainerCase extends TerminalCase {
  static final Duration PATIENCE = Duration.ofSeconds(90);
  private static final String ENTRY =
      "(\\d{4}-\\d\\d-\\d\\dT[0-9:.]{12}\\S+ (INFO |WARN |ERROR) [\\w.]+: | {4})\\P{Cntrl}*";

  Path deploy;
  Process process;
  private int logSeen;
  private int outputSeen;

  @BeforeEach
  void fillTheFolder() throws IOException {
    deploy = Files.createDirectory(terminal.folder.resolve("deploy"));
    InputBatch batch = Numbers.batch(0, 3);
    ByteBuffer bytes = ByteBuffer.allocate(batch.size());
    batch.writeTo(bytes);
    Files.write(terminal.folder.resolve("batch.bin"), bytes.array());
    Files.write(terminal.folder.resolve("schema.bin"), Numbers.schema());
    new TestJar().classes(Noisy.class).write(terminal.folder.resolve("function.jar"));
    drop("probe.jar", probe("1.0.0").bytes());
    drop(
        "socket.json",
        specification(", \"properties\": {\"connection\": {\"unixDomainSocket\": {}}}}"));
    drop("pipes.json", specification("}, \"properties\": {\"transport\": \"stdio\"}"));
  }

  @AfterEach
  void endWhatAFailureHasLeft() {
    if (process != null) {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly();
    }
  }

  private String specification(String rest) {
    return """
        { "capabilities": { "supportedDataFormats": ["ARROW"], "supportsReuse": true,
                            "supportedCommunicationPatterns": ["BIDIRECTIONAL_STREAMING"] },
          "direct": { "runner": { "command": %s } %s }
        """
        .formatted(terminal.workerCommand(), rest);
  }

  static TestJar probe(String version, String... morePackages) {
    return TestJar.bundle("probe")
        .header("Bundle-Version", version)
        .header("Bundle-Activator", Probe.class.getName())
        .header(
            "Import-Package",
            String.join(",", morePackages)
                + (morePackages.length > 0 ? "," : "")
                + "io.udfdispatch.api,org.osgi.framework")
        .classes(Probe.class);
  }

  /** One of the platform's own bundles, with these headers changed: names and values in turn. */
  static byte[] builtIn(String artifact, String... headers) throws IOException {
    TestJar copy = new TestJar();
    try (JarInputStream jar =
        new JarInputStream(Platform.class.getResourceAsStream("bundles/" + artifact + ".jar"))) {
      jar.getManifest()
          .getMainAttributes()
          .forEach((name, value) -> copy.header(name.toString(), value.toString()));
      for (JarEntry entry; (entry = jar.getNextJarEntry()) != null; ) {
        copy.entry(entry.getName(), jar.readAllBytes());
      }
    }
    for (int i = 0; i < headers.length; i += 2) {
      copy.header(headers[i], headers[i + 1]);
    }
    return copy.bytes();
  }

  void drop(String name, byte[] content) throws IOException {
    Files.move(Files.write(deploy.resolve(".new"), content), deploy.resolve(name), ATOMIC_MOVE);
  }

  void drop(String name, String text) throws IOException {
    drop(name, text.getBytes(UTF_8));
  }

  /** With no status page, unless a file in the folder asks for one. */
  ProcessBuilder container(String... options) {
    ProcessBuilder command =
        terminal.command(
            "container", "--set", "consolePort=0", "--set", "workerStartTimeoutMillis=30000");
    command.command().addAll(List.of(options));
    command.command().addAll(0, Terminal.WITH_SIGNALS);
    return command;
  }

  /** Returns the line that says that it is ready. */
  String start(ProcessBuilder command) throws Exception {
    process = command.start();
    return awaitLog("Ready");
  }

  String log() throws IOException {
    return terminal.errorsSoFar();
  }

  /** Returns the line that has this text, from among those after the last one awaited. */
  String awaitLog(String text) throws Exception {
    logSeen = awaitLine(this::log, logSeen, text);
    return lineEndingAt(log(), logSeen);
  }

  /** For lines whose order is open. */
  void awaitLogAnywhere(String... texts) throws Exception {
    int from = logSeen;
    for (String text : texts) {
      logSeen = Math.max(logSeen, awaitLine(this::log, from, text));
    }
  }

  void type(String text) throws IOException {
    process.getOutputStream().write(text.getBytes(UTF_8));
    process.getOutputStream().flush();
  }

  /** Runs a command, and returns the line of its output that has this text. */
  String ask(String command, String text) throws Exception {
    type(command + "\n");
    return awaitOutput(text);
  }

  String awaitOutput(String text) throws Exception {
    outputSeen = awaitLine(terminal::outputSoFar, outputSeen, text);
    return lineEndingAt(terminal.outputSoFar(), outputSeen);
  }

  private int awaitLine(Callable<String> stream, int from, String text) throws Exception {
    Deadline deadline = Deadline.after(PATIENCE);
    while (true) {
      boolean hopeless = !process.isAlive() || deadline.hasPassed();
      String all = stream.call();
      int start = all.indexOf(text, from);
      int end = start < 0 ? -1 : all.indexOf('\n', start);
      if (end >= 0) {
        return end;
      }
      assertThat(hopeless)
          .withFailMessage("No line has %s:%n%s%n%s", text, terminal.outputSoFar(), log())
          .isFalse();
      Thread.sleep(30);
    }
  }

  private static String lineEndingAt(String all, int end) {
    return all.substring(all.lastIndexOf('\n', end - 1) + 1, end);
  }

  void signal(String name) throws Exception {
    assertThat(
            new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start().waitFor())
        .isZero();
  }

  /** It has left nothing behind, and has put nothing but its log on stderr. */
  Result awaitCleanEnd() throws Exception {
    Result result = terminal.finish(process).succeeded();
    assertThat(result.err().lines()).allMatch(line -> line.matches(ENTRY));
    assertThat(result.err()).endsWith("container: Stopped.\n");
    return result;
  }
}

package io.udfdispatch.cli;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.fixtures.ChildJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A user's folder, from which bin/udf is run as a real process. */
public final class Terminal {
  public static final Path CHECKOUT = Path.of("../..").toAbsolutePath().normalize();
  public static final Path HOME = Path.of("target/udf").toAbsolutePath();
  public static final String TRIPS = CHECKOUT.resolve("examples/trips.csv").toString();
  public static final String TIP_PERCENT = CHECKOUT.resolve("examples/TipPercent.java").toString();

  /** A build in the background, or under nohup, ignores these, and its children inherit that. */
  public static final List<String> WITH_SIGNALS =
      List.of(
          "sh",
          "-c",
          "env --default-signal=INT,HUP true 2>/dev/null && exec env --default-signal=INT,HUP \"$@\"; exec \"$@\"",
          "sh");

  /** Short runs do not repay the optimizing compiler. The size spares them full collections. */
  private static final String QUICK = "-XX:TieredStopAtLevel=1 -XX:MetaspaceSize=256m";

  public record Result(int exitCode, String out, String err) {
    public Result succeeded() {
      assertThat(exitCode).as(err).isZero();
      return this;
    }

    /** One message of ours, with these words and no stack trace of ours. */
    public void failed(int expectedCode, String... words) {
      assertThat(exitCode).as(err).isEqualTo(expectedCode);
      assertThat(err).containsOnlyOnce("udf: ").contains(words).doesNotContain("at io.udfdispatch");
    }
  }

  public final Path folder;
  public final Path temp;
  private final Path root;

  public Terminal(Path root) throws IOException {
    this.root = root;
    folder = Files.createDirectory(root.resolve("my work"));
    temp = Files.createDirectory(root.resolve("tmp"));
  }

  public Path write(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text);
  }

  /** Writes F.java, a batch function with this body, whose first line is line 5. */
  public void writeFunction(String body) throws IOException {
    write(
        "F.java",
        """
        import io.udfdispatch.worker.*;
        import org.apache.arrow.vector.*;
        public class F implements BatchFunction {
          public VectorSchemaRoot apply(VectorSchemaRoot batch, FunctionContext context) throws Exception {
            %s
          }
        }
        """
            .formatted(body));
  }

  /** Writes worker.json, which starts the Java worker as any other engine would. */
  public void writeSpecification(String properties) throws IOException {
    write(
        "worker.json",
        """
        { "capabilities": { "supportedDataFormats": ["ARROW"],
                            "supportedCommunicationPatterns": ["BIDIRECTIONAL_STREAMING"] },
          "direct": { "runner": { "command": %s },
                      "properties": { "initializationTimeoutMs": 30000,
                                      "connection": { "unixDomainSocket": {} } } },
          "properties": { %s } }
        """
            .formatted(workerCommand(), properties));
  }

  /** As a JSON array. The build's class archive makes the worker quick to start. */
  public String workerCommand() {
    List<String> words = ChildJvm.words();
    Path archive = HOME.resolve("lib/worker-classes-" + Runtime.version().feature() + ".jsa");
    words.addAll(ChildJvm.archiveFlags(archive));
    words.addAll(
        List.of("-Djava.io.tmpdir=" + temp, "-jar", HOME + "/workers/java/udf-worker.jar"));
    return words.stream().collect(Collectors.joining("\", \"", "[\"", "\"]"));
  }

  public ProcessBuilder command(String... arguments) {
    List<String> words = new ArrayList<>(List.of(CHECKOUT.resolve("bin/udf").toString()));
    words.addAll(List.of(arguments));
    ProcessBuilder command = new ProcessBuilder(words).directory(folder.toFile());
    command.environment().put("UDF_HOME", HOME.toString());
    command.environment().put("JAVA_HOME", System.getProperty("java.home"));
    command.environment().put("TMPDIR", temp.toString());
    command.environment().put("UDF_JAVA_OPTIONS", QUICK);
    command.environment().put("UDF_WORKER_JAVA_OPTIONS", QUICK);
    return command
        .redirectOutput(root.resolve("stdout").toFile())
        .redirectError(root.resolve("stderr").toFile());
  }

  public Result run(String... arguments) throws Exception {
    return finish(command(arguments).start());
  }

  /** The names in a folder, hidden ones too. */
  public static List<String> namesIn(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.map(file -> file.getFileName().toString()).sorted().toList();
    }
  }

  public String outputSoFar() throws IOException {
    return Files.readString(root.resolve("stdout"));
  }

  public String errorsSoFar() throws IOException {
    return Files.readString(root.resolve("stderr"));
  }

  /** Waits for the command, and insists that it has left no temp file and no worker. */
  public Result finish(Process process) throws Exception {
    try {
      assertThat(process.waitFor(240, SECONDS)).as("ended").isTrue();
    } finally {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly();
    }
    assertThat(namesIn(temp)).isEmpty();
    assertThat(namesIn(folder)).noneMatch(name -> name.startsWith("."));
    assertThat(ProcessHandle.allProcesses().map(each -> each.info().commandLine().orElse("")))
        .noneMatch(line -> line.contains(temp.toString()));
    Path out = root.resolve("stdout");
    return new Result(
        process.exitValue(), Files.exists(out) ? Files.readString(out) : "", errorsSoFar());
  }
}

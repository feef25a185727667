package io.udfdispatch.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.cli.failure.Interruption;
import io.udfdispatch.fixtures.ChildJvm;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A user's folder, from which the command is run: as a real process, or in this JVM. */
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

  private static final Pattern FILE_NAME = Pattern.compile("[\\w/]+\\.[a-z]+(:[\\w.]+)?");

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

  /**
   * Calls the command in this JVM, which is quicker where only its message and exit code matter. It
   * must not write a table to stdout, nor be a service: those take over the process.
   *
   * <p>A JVM cannot change its working folder. So arguments that look like files are resolved
   * against the user's folder, and that folder is taken out of the messages again.
   */
  public Result call(String... arguments) throws IOException {
    String[] resolved =
        Stream.of(arguments)
            .map(word -> FILE_NAME.matcher(word).matches() ? folder.resolve(word).toString() : word)
            .toArray(String[]::new);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    PrintStream realOut = System.out;
    PrintStream realErr = System.err;
    // The JDK reads the property once, at its first temp file, and must not keep this test's
    // folder.
    Files.delete(File.createTempFile("udf-test", null).toPath());
    String realTemp = System.setProperty("java.io.tmpdir", temp.toString());
    int exitCode;
    try (Interruption interruption = Interruption.watch()) {
      System.setOut(new PrintStream(out, true, UTF_8));
      System.setErr(new PrintStream(err, true, UTF_8));
      exitCode = Main.run(interruption, resolved);
    } finally {
      System.setOut(realOut);
      System.setErr(realErr);
      System.setProperty("java.io.tmpdir", realTemp);
    }
    assertNothingIsLeft();
    String prefix = folder + "/";
    return new Result(
        exitCode, out.toString(UTF_8).replace(prefix, ""), err.toString(UTF_8).replace(prefix, ""));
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
    assertNothingIsLeft();
    Path out = root.resolve("stdout");
    return new Result(
        process.exitValue(), Files.exists(out) ? Files.readString(out) : "", errorsSoFar());
  }

  private void assertNothingIsLeft() throws IOException {
    assertThat(namesIn(temp)).isEmpty();
    assertThat(namesIn(folder)).noneMatch(name -> name.startsWith("."));
    assertThat(ProcessHandle.allProcesses().map(each -> each.info().commandLine().orElse("")))
        .noneMatch(line -> line.contains(temp.toString()));
  }
}

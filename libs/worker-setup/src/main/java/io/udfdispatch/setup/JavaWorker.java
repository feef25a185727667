package io.udfdispatch.setup;

import io.udfdispatch.api.Command;
import io.udfdispatch.api.WorkerSpecification;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Specifies our Java worker, on the Java that runs this code. */
public final class JavaWorker {
  public static final String JAR = "udf-worker.jar";

  private static final String WORKER_FLAGS = "UDF_WORKER_JAVA_OPTIONS";
  private static final int FIRST_JAVA_THAT_WARNS_OF_UNSAFE = 24;

  private JavaWorker() {}

  /** The folder holds the worker's own files. The flags are for its JVM. */
  public static WorkerSpecification specification(Path folder, List<String> flags) {
    return builder(folder, System.getProperty("java.io.tmpdir"), flags).build();
  }

  /** The same, with what it needs in the sandbox. */
  public static WorkerSpecification sandboxed(Path folder) {
    return Sandbox.withReadable(
        builder(folder, "/tmp", List.of()),
        Stream.of(Path.of(System.getProperty("java.home")), folder));
  }

  private static WorkerSpecification.Builder builder(
      Path folder, String tempFolder, List<String> flags) {
    List<String> words = new ArrayList<>();
    words.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    if (Runtime.version().feature() >= FIRST_JAVA_THAT_WARNS_OF_UNSAFE) {
      words.add("--enable-native-access=ALL-UNNAMED");
      words.add("--sun-misc-unsafe-memory-access=allow");
    }
    // One function runs on one thread, and this collector starts fastest. Java refuses to start
    // with two collectors, so the user's choice replaces ours.
    if (Stream.of(WORKER_FLAGS, "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")
        .flatMap(JavaWorker::flagsIn)
        .noneMatch(flag -> flag.matches("-XX:\\+Use\\w+GC"))) {
      words.add("-XX:+UseSerialGC");
    }
    // A worker that is killed would leave its performance-data file behind.
    words.add("-XX:-UsePerfData");
    // Stdout may carry frames, and the JVM can log there before the worker has redirected it.
    words.addAll(
        List.of(
            "-Xlog:all=off:stdout", "-Xlog:all=warning:stderr", "-XX:+DisplayVMOutputToStderr"));
    words.add("-Djava.io.tmpdir=" + tempFolder);
    words.addAll(flags);
    flagsIn(WORKER_FLAGS).forEach(words::add);
    words.add("-jar");
    words.add(folder.resolve(JAR).toString());
    return WorkerSpecification.builder()
        .runner(Command.of(words))
        .initializationTimeout(OwnWorkers.COLD_START)
        .supportsReuse(true)
        .supportsConcurrentUdfs(true);
  }

  private static Stream<String> flagsIn(String variable) {
    return Stream.of(System.getenv().getOrDefault(variable, "").split("\\s+", -1))
        .filter(flag -> !flag.isEmpty());
  }
}

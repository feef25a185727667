package io.udfdispatch.itests.remote;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.fixtures.ChildJvm;
import io.udfdispatch.fixtures.Ports;
import io.udfdispatch.support.Deadline;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One of our workers as a child process, listening for hosts. Closing kills it. */
public final class ServingWorker implements AutoCloseable {
  /** A port of the system's choice, on loopback. */
  public static final String ANY_PORT = "127.0.0.1:0";

  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final Pattern LISTENING = Pattern.compile("udf-worker: listening on (.+)\n");

  private final List<String> command;
  private final Path folder;
  private final Path log;
  private final String address;
  private Process process;

  /**
   * Returns when the worker listens.
   *
   * @param command the worker's program, and all its flags but {@code --listen}
   * @param folder where its output is kept
   */
  public ServingWorker(List<String> command, String listen, Path folder) throws IOException {
    this.command = List.copyOf(command);
    this.folder = folder;
    log = Files.createTempFile(folder, "worker", ".log");
    process = launch(this.command, listen, log);
    address = awaitAddress(process, log);
  }

  /** An address that no other process takes while its worker is down. */
  public static String ownPort() throws IOException {
    return "127.0.0.1:" + Ports.claim();
  }

  /** This checkout's Java worker, in plaintext. */
  public static ServingWorker java(Path folder) throws IOException {
    return plaintext(javaCommand(), ANY_PORT, folder);
  }

  /** A worker that wants the folder's token, which is made if there is none. */
  public static ServingWorker plaintext(List<String> program, String listen, Path folder)
      throws IOException {
    if (!Files.exists(tokenFile(folder))) {
      Files.writeString(tokenFile(folder), UUID.randomUUID() + "\n");
    }
    List<String> command = new ArrayList<>(program);
    command.addAll(List.of("--token-file", tokenFile(folder).toString()));
    return new ServingWorker(command, listen, folder);
  }

  public static Path tokenFile(Path folder) {
    return folder.resolve("token");
  }

  public static List<String> javaCommand() {
    return ChildJvm.worker(built("java/target/udf-worker/udf-worker.jar"), "-Xmx256m");
  }

  public static List<String> pythonCommand() {
    String environment = System.getenv("VIRTUAL_ENV");
    if (environment == null) {
      throw new IllegalStateException("VIRTUAL_ENV is not set. bin/test sets it.");
    }
    return List.of(environment + "/bin/python", built("python/target/udf-python/udf_worker.py"));
  }

  /** A specification of workers at these addresses, which has no credentials yet. */
  public static WorkerSpecification.Builder at(String... addresses) {
    return WorkerSpecification.builder()
        .supportsReuse(true)
        .supportsConcurrentUdfs(true)
        .property(WorkerSpecification.WORKER, "remote")
        .property("remote.addresses", String.join(",", addresses));
  }

  /** For a {@link #plaintext} worker. It serves one scope until {@code remote.shared} is set. */
  public WorkerSpecification.Builder specification() {
    return at(address).property("remote.tokenFile", tokenFile(folder).toString());
  }

  public String address() {
    return address;
  }

  public Process process() {
    return process;
  }

  /** All that it has printed since its latest start. */
  public String output() {
    return read(log);
  }

  /** Kills it if it lives, and returns when a new process listens at the same address. */
  public void restart() throws IOException {
    close();
    process = launch(command, address, log);
    awaitAddress(process, log);
  }

  /** Waits for the process to end by itself. */
  public int exitCode() {
    if (!Deadline.after(PATIENCE).await(nanos -> process.waitFor(nanos, NANOSECONDS))) {
      throw new IllegalStateException("The worker has not ended. It printed: " + output());
    }
    return process.exitValue();
  }

  @Override
  public void close() {
    process.destroyForcibly();
    exitCode();
  }

  private static Process launch(List<String> command, String listen, Path log) throws IOException {
    List<String> words = new ArrayList<>(command);
    words.addAll(List.of("--listen", listen));
    ProcessBuilder builder = new ProcessBuilder(words).redirectErrorStream(true);
    builder.environment().remove("JAVA_TOOL_OPTIONS");
    Process started = builder.redirectOutput(log.toFile()).start();
    // As under a service manager.
    started.getOutputStream().close();
    return started;
  }

  private static String awaitAddress(Process process, Path log) {
    Deadline.after(PATIENCE)
        .await(nanos -> process.waitFor(20, MILLISECONDS) || LISTENING.matcher(read(log)).find());
    Matcher line = LISTENING.matcher(read(log));
    if (line.find()) {
      return line.group(1);
    }
    int exitCode = process.destroyForcibly().onExit().join().exitValue();
    throw new IllegalStateException("The worker exited with " + exitCode + ": " + read(log));
  }

  private static String read(Path log) {
    try {
      return Files.readString(log);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Found from this module's jar, or its folder of classes. */
  private static String built(String path) {
    try {
      return Path.of(
              ServingWorker.class.getProtectionDomain().getCodeSource().getLocation().toURI())
          .resolve("../../../../workers/" + path)
          .normalize()
          .toString();
    } catch (URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }
}

package io.udfdispatch.benchmarks.measure;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.udfdispatch.support.Deadline;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** A process of the benchmarks' own. It is killed if it outlasts its limit, or this JVM. */
public final class ChildProcess implements AutoCloseable {
  private static final Duration LIFETIME = Duration.ofMinutes(30);
  private static final Duration GRACE = Duration.ofSeconds(10);

  private final Process process;
  private final String name;
  private final Thread exitHook = new Thread(this::stop);

  public ChildProcess(ProcessBuilder command) throws IOException {
    name = String.join(" ", command.command());
    process = command.start();
    Runtime.getRuntime().addShutdownHook(exitHook);
    // That ends any read of its output, too.
    CompletableFuture.delayedExecutor(LIFETIME.toSeconds(), TimeUnit.SECONDS).execute(this::stop);
  }

  /** Returns once the server has printed a line. */
  public static ChildProcess startServer(ProcessBuilder command) throws IOException {
    ChildProcess server = new ChildProcess(command.redirectError(Redirect.INHERIT));
    if (server.process.inputReader(UTF_8).readLine() == null) {
      server.close();
      throw new IOException("This server did not start: " + server.name);
    }
    return server;
  }

  /** Runs a command to its end. Throws unless it has succeeded. */
  public static Duration time(ProcessBuilder command) throws Exception {
    return Side.time(
        () -> {
          try (ChildProcess child = new ChildProcess(command.redirectErrorStream(true))) {
            child.output();
          }
        });
  }

  public Process process() {
    return process;
  }

  /** Waits for its end, and returns what it printed. Throws unless it has succeeded. */
  public String output() throws IOException, InterruptedException {
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.waitFor() != 0) {
      throw new IOException("%s exited with %d: %s".formatted(name, process.exitValue(), output));
    }
    return output;
  }

  @Override
  public void close() {
    stop();
    Runtime.getRuntime().removeShutdownHook(exitHook);
  }

  private void stop() {
    // They must be listed first: once it has ended, they have another parent.
    List<ProcessHandle> descendants = process.descendants().toList();
    process.destroy();
    if (!Deadline.after(GRACE).await(process.onExit())) {
      process.destroyForcibly();
    }
    descendants.forEach(ProcessHandle::destroyForcibly);
  }
}

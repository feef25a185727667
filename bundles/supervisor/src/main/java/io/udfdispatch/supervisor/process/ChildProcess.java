package io.udfdispatch.supervisor.process;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.udfdispatch.api.Command;
import io.udfdispatch.support.Deadline;
import io.udfdispatch.support.Threads;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One launched program. Whoever launches it owns it, and must {@link #stop} it even if it has
 * exited. {@link #exit} and {@link #lastOutput} are for any thread; the rest is for the owner.
 */
public final class ChildProcess {
  private static final Logger LOG = LoggerFactory.getLogger(ChildProcess.class);

  /** SIGKILL cannot be refused, but a process that is stuck in the kernel outlasts it. */
  private static final Duration REAPING = Duration.ofSeconds(5);

  /** A descendant may hold the pipe open, so its end is not waited for any longer than this. */
  private static final Duration LAST_WORDS = Duration.ofMillis(500);

  /** Only a parent is told of an exit, so other descendants have to be polled. */
  private static final long POLL_NANOS = Duration.ofMillis(10).toNanos();

  private final Process process;
  private final ProcessTree tree;
  private final OutputTail tail;
  private final CompletableFuture<ExitStatus> exit = new CompletableFuture<>();

  private ChildProcess(Process process, Consumer<String> onLine) {
    this.process = process;
    tree = new ProcessTree(process.toHandle());
    tail = new OutputTail(process.getInputStream(), onLine);
  }

  /**
   * Starts a program with an empty stdin. Its stdout and stderr go to {@code onLine}.
   *
   * @param name for the threads that watch it
   * @throws IOException whose message says why the program cannot run, and how to repair that
   */
  public static ChildProcess launch(
      Command command, String name, Threads threads, Consumer<String> onLine) throws IOException {
    ProcessBuilder builder = new ProcessBuilder(command.words()).redirectErrorStream(true);
    builder.environment().putAll(command.environment());
    Process process;
    try {
      process = builder.start();
    } catch (IOException e) {
      throw new IOException(LaunchFailures.explain(command.words().get(0), e), e);
    }
    try {
      process.getOutputStream().close();
      ChildProcess child = new ChildProcess(process, onLine);
      Thread reader = threads.start(name + "-output", child.tail::follow);
      // Process.onExit would depend on the common pool, which the application may have filled.
      threads.start(name + "-exit", () -> child.awaitExit(reader));
      return child;
    } catch (IOException | RuntimeException | Error e) {
      process.destroyForcibly();
      throw e;
    }
  }

  private void awaitExit(Thread reader) {
    try {
      ExitStatus status = new ExitStatus(process.waitFor());
      Deadline deadline = Deadline.after(LAST_WORDS);
      tail.catchUp(deadline);
      deadline.join(reader);
      exit.complete(status);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      exit.completeExceptionally(e);
    }
  }

  /** Completes when the process has been reaped, and what it wrote has been read. */
  public CompletableFuture<ExitStatus> exit() {
    return exit;
  }

  public String lastOutput() {
    return tail.text();
  }

  /** Takes note of the present descendants, so that they are ended even if they are orphaned. */
  public void noteDescendants() {
    tree.refresh();
  }

  /** The processor time used so far by the process and its noted descendants. */
  public Duration cpuTime() {
    return tree.cpuTime();
  }

  /** Sends SIGTERM to the whole tree, waits for the grace, sends SIGKILL, and reaps. */
  public void stop(Duration grace) {
    tree.terminate();
    if (awaitTree(grace)) {
      return;
    }
    tree.kill();
    if (!awaitTree(REAPING)) {
      LOG.warn("The process {} or a descendant has outlasted SIGKILL.", process.pid());
    }
  }

  private boolean awaitTree(Duration limit) {
    Deadline deadline = Deadline.after(limit);
    return deadline.await(exit)
        && deadline.await(
            nanos -> {
              if (!tree.hasRunningDescendants()) {
                return true;
              }
              NANOSECONDS.sleep(Math.min(nanos, POLL_NANOS));
              return false;
            });
  }
}

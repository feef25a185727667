package io.udfdispatch.supervisor.process;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.udfdispatch.support.Deadline;
import io.udfdispatch.support.Shortages;
import io.udfdispatch.support.Threads;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One launched program, with all that it starts. Whoever launches it owns it, and must {@link
 * #stop} it even if it has exited. Methods that are marked so are for the owner; the others are for
 * any thread, and do not block.
 */
public final class ChildProcess {
  private static final Logger LOG = LoggerFactory.getLogger(ChildProcess.class);

  /** SIGKILL cannot be refused, but a process that is stuck in the kernel outlasts it. */
  private static final Duration REAP_TIMEOUT = Duration.ofSeconds(5);

  /**
   * A descendant may hold the pipe open, so its end is not waited for any longer than this. A
   * daemon that has escaped keeps the reading thread alive for as long as it holds the pipe.
   */
  private static final Duration LAST_OUTPUT_WAIT = Duration.ofMillis(500);

  /** Only a parent is told of an exit, so other descendants have to be polled. */
  private static final long POLL_NANOS = Duration.ofMillis(10).toNanos();

  private final Process process;
  private final boolean piped;
  private final ProcessTree tree;
  private final Watchdog.Registration registration;
  private final OutputRateLimit log;
  private final OutputTail tail;
  private final CompletableFuture<ExitStatus> exit = new CompletableFuture<>();

  ChildProcess(
      Process process,
      Launcher.Stdio stdio,
      InputStream output,
      ProcessTree tree,
      Watchdog.Registration registration,
      OutputRateLimit log) {
    this.process = process;
    this.tree = tree;
    this.registration = registration;
    this.log = log;
    piped = stdio == Launcher.Stdio.PIPED;
    tail = new OutputTail(output, log);
  }

  void follow(String name, Threads threads) throws IOException {
    if (!piped) {
      process.getOutputStream().close();
    }
    Thread reader = threads.start(name + "-output", this::readOutput);
    // Process.onExit would depend on the common pool, which the application may have filled.
    threads.start(name + "-exit", () -> awaitExit(reader));
  }

  private void readOutput() {
    tail.follow();
    log.reportDropped();
  }

  private void awaitExit(Thread reader) {
    try {
      ExitStatus status = new ExitStatus(process.waitFor());
      Deadline deadline = Deadline.after(LAST_OUTPUT_WAIT);
      tail.catchUp(deadline);
      deadline.join(reader);
      exit.complete(status);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      exit.completeExceptionally(e);
    }
  }

  /** Only if it was launched as piped. */
  public OutputStream stdin() {
    return process.getOutputStream();
  }

  /** Only if it was launched as piped. */
  public InputStream stdout() {
    return process.getInputStream();
  }

  public long pid() {
    return process.pid();
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  /** Completes when the process has been reaped, and what it wrote has been read. */
  public CompletableFuture<ExitStatus> exit() {
    return exit;
  }

  /** How many lines it has printed. */
  public long linesPrinted() {
    return tail.lineCount();
  }

  /** The end of its output, without the first so many lines that it ever printed. */
  public String lastOutput(long skippedLines) {
    return tail.text(skippedLines);
  }

  /** Sends SIGURG to the group. A program that has no use for it ignores it. */
  public void askForStack() {
    registration.signal("URG");
  }

  /** The process and its descendants. */
  public ProcessTree tree() {
    return tree;
  }

  /** The sum of the sizes of the process and its noted descendants. */
  public long residentBytes() {
    return tree.residentBytes();
  }

  /** For the owner. Sends SIGKILL to the whole tree. */
  public void kill() {
    tree.kill();
    tree.search();
    tree.kill();
  }

  /** For the owner. Sends SIGTERM to the whole tree, waits for the grace, kills, and reaps. */
  public void stop(Duration grace) {
    try {
      if (!end(this::terminate, grace) && !end(tree::kill, REAP_TIMEOUT)) {
        LOG.warn("The process {} or a descendant has outlasted SIGKILL.", process.pid());
      }
      if (process.isAlive() || Shortages.ofDescriptors().isPresent()) {
        // Without descriptors we can neither find nor signal a process. The watchdog needs none.
        registration.signal("KILL");
      }
      Deadline.after(REAP_TIMEOUT).await(exit);
    } finally {
      registration.unregister();
    }
  }

  private void terminate() {
    tree.terminate();
    // A stopped process handles no signal until it is continued.
    registration.signal("CONT");
  }

  /** Signals the tree, waits for it, and does the same to whatever it has started meanwhile. */
  private boolean end(Runnable signal, Duration limit) {
    Deadline deadline = Deadline.after(limit);
    while (tree.search()) {
      signal.run();
      if (!deadline.await(this::pollMembers) || deadline.hasPassed()) {
        return false;
      }
    }
    return true;
  }

  private boolean pollMembers(long nanos) throws InterruptedException {
    if (process.isAlive()) {
      return process.waitFor(nanos, NANOSECONDS) && !tree.isKnownToRun();
    }
    NANOSECONDS.sleep(Math.min(nanos, POLL_NANOS));
    return !tree.isKnownToRun();
  }
}

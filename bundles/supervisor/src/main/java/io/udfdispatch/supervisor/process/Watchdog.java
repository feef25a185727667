package io.udfdispatch.supervisor.process;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.udfdispatch.support.Deadline;
import io.udfdispatch.support.Threads;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A shell outside the JVM that ends our processes if the JVM dies; see {@code watchdog.sh}. It also
 * sends the signals that Java cannot. It runs only while there is something to guard. Thread-safe.
 *
 * <p>Linux's parent-death signal would not do: it follows the launching thread, does not reach
 * grandchildren, and has no match on macOS.
 */
final class Watchdog {
  private static final Logger LOG = LoggerFactory.getLogger(Watchdog.class);
  private static final Duration QUITTING = Duration.ofSeconds(5);

  private record Shell(Process process, Thread monitor) {}

  private final List<String> command;
  private final Threads threads;
  private final Set<Registration> registrations = new HashSet<>();
  private @Nullable Shell shell;

  /** The command must start a shell that reads its stdin, in a session of its own. */
  Watchdog(List<String> command, Threads threads) {
    this.command = command;
    this.threads = threads;
  }

  /** Call before a launch, so that the process is never unguarded. */
  synchronized Registration register() {
    Registration registration = new Registration();
    if (shell == null) {
      start();
    }
    registrations.add(registration);
    return registration;
  }

  private void start() {
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(new File("/"))
            .redirectOutput(Redirect.DISCARD)
            .redirectError(Redirect.DISCARD);
    builder.environment().clear();
    builder.environment().put("PATH", Programs.TOOL_PATH);
    try (InputStream resource = requireNonNull(Watchdog.class.getResourceAsStream("watchdog.sh"))) {
      String script = new String(resource.readAllBytes(), US_ASCII);
      Process process = builder.start();
      shell = new Shell(process, threads.start("watchdog", () -> restartIfKilled(process)));
      send(script);
      registrations.stream()
          .filter(registration -> registration.group != 0)
          .forEach(registration -> registration.call("watch"));
    } catch (IOException e) {
      LOG.warn("The watchdog cannot start, so workers would outlive a host that is killed.", e);
    }
  }

  private void restartIfKilled(Process process) {
    ExitStatus status;
    try {
      status = new ExitStatus(process.waitFor());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return;
    }
    synchronized (this) {
      if (shell != null && shell.process().equals(process)) {
        shell = null;
        // A shell that exits by itself would do so again, so only a killed one is restarted now.
        boolean killed = status.signal().isPresent();
        LOG.warn("The watchdog {}. Another starts {}.", status, killed ? "now" : "with a worker");
        if (killed) {
          start();
        }
      }
    }
  }

  private void send(String line) {
    if (shell != null) {
      try {
        shell.process().getOutputStream().write((line + "\n").getBytes(US_ASCII));
        shell.process().getOutputStream().flush();
      } catch (IOException e) {
        // The shell has died. The next one is sent every registration.
      }
    }
  }

  /** One process group that the watchdog ends if the JVM dies. */
  final class Registration {
    private long group;

    /** Takes the pid of a process that leads its group, or is about to. */
    void watch(long leader) {
      synchronized (Watchdog.this) {
        group = leader;
        call("watch");
      }
    }

    /** Sends a signal such as {@code CONT} to the group, unless it has been unregistered. */
    void signal(String name) {
      synchronized (Watchdog.this) {
        if (registrations.contains(this)) {
          call("signal " + name);
        }
      }
    }

    private void call(String function) {
      send(function + " " + group);
    }

    /** For the last registration, returns when the shell is gone. */
    void unregister() {
      Shell leaving;
      synchronized (Watchdog.this) {
        if (!registrations.remove(this)) {
          return;
        }
        call("forget");
        if (!registrations.isEmpty() || shell == null) {
          return;
        }
        send("quit");
        leaving = shell;
        shell = null;
      }
      if (!Deadline.after(QUITTING).await(nanos -> leaving.process().waitFor(nanos, NANOSECONDS))) {
        leaving.process().toHandle().destroyForcibly();
      }
      Deadline.after(QUITTING).join(leaving.monitor());
    }
  }
}

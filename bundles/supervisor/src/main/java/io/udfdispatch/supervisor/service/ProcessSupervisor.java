package io.udfdispatch.supervisor.service;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.api.ActivityListener;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.settings.Range;
import io.udfdispatch.spi.WorkerDispatcher;
import io.udfdispatch.supervisor.Enclosure;
import io.udfdispatch.supervisor.Supervisor;
import io.udfdispatch.supervisor.WorkerConnector;
import io.udfdispatch.supervisor.environment.CommandRunner;
import io.udfdispatch.supervisor.environment.Environment;
import io.udfdispatch.supervisor.environment.Environments;
import io.udfdispatch.supervisor.pool.Pool;
import io.udfdispatch.supervisor.pool.Tuning;
import io.udfdispatch.supervisor.pool.WorkerScheduler;
import io.udfdispatch.supervisor.process.Launcher;
import io.udfdispatch.supervisor.worker.SocketDirectory;
import io.udfdispatch.supervisor.worker.Worker;
import io.udfdispatch.support.Deadline;
import io.udfdispatch.support.Threads;
import io.udfdispatch.support.Timer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes dispatchers, and closes any that are still open when it stops. */
final class ProcessSupervisor implements Supervisor {
  private static final Logger LOG = LoggerFactory.getLogger(ProcessSupervisor.class);

  private final Map<String, Range> ranges;
  private final Threads threads;
  private final Timer timer;
  private final Launcher launcher;
  private final WorkerScheduler scheduler;
  private final Environments environments;
  private final Set<SupervisedDispatcher> dispatchers = ConcurrentHashMap.newKeySet();
  private volatile SupervisorSettings settings;
  private boolean stopped;

  ProcessSupervisor(
      SupervisorSettings settings,
      Map<String, Range> ranges,
      ActivityListener listener,
      Threads threads,
      Timer timer) {
    this.settings = settings;
    this.ranges = ranges;
    this.threads = threads;
    this.timer = timer;
    launcher = new Launcher(threads, timer);
    scheduler = new WorkerScheduler(settings.policy(), listener, timer);
    CommandRunner runner =
        new CommandRunner(launcher, threads, timer, () -> this.settings.environments());
    environments = new Environments(runner, threads, timer);
    sweep();
  }

  /** Applies to workers and commands that start from now on. */
  void configure(SupervisorSettings changed) {
    boolean moved = !changed.socketFolders().equals(settings.socketFolders());
    settings = changed;
    scheduler.configure(changed.policy());
    if (moved) {
      sweep();
    }
  }

  /** A large temp folder is slow to list, which no session should wait for. */
  private void sweep() {
    List<String> folders = settings.socketFolders();
    threads.start("sweep", () -> SocketDirectory.sweep(folders));
  }

  @Override
  public WorkerDispatcher supervise(WorkerSpecification specification, WorkerConnector connector) {
    return addOrClose(specification, connector, null);
  }

  @Override
  public WorkerDispatcher supervise(
      WorkerSpecification specification, WorkerConnector connector, Enclosure enclosure) {
    return addOrClose(specification, connector, requireNonNull(enclosure));
  }

  private WorkerDispatcher addOrClose(
      WorkerSpecification specification, WorkerConnector connector, @Nullable Enclosure enclosure) {
    try {
      return add(specification, connector, enclosure);
    } catch (RuntimeException e) {
      connector.close();
      throw e;
    }
  }

  private synchronized WorkerDispatcher add(
      WorkerSpecification specification, WorkerConnector connector, @Nullable Enclosure enclosure) {
    if (stopped) {
      throw UdfException.of(Kind.UNAVAILABLE, "The supervisor has stopped.");
    }
    if (specification.runner().isEmpty()) {
      throw UdfException.of(
          Kind.INVALID_SPECIFICATION,
          "This dispatcher starts its own workers, so the specification needs a runner.");
    }
    if (enclosure != null
        && (specification.installation().isPresent() || specification.cleanup().isPresent())) {
      throw UdfException.of(
          Kind.INVALID_SPECIFICATION,
          "This dispatcher confines its workers, and runs no environment commands for them. Build the environment beforehand, and remove the commands from the specification.");
    }
    if (enclosure == null && asksForConfinement(specification)) {
      throw UdfException.of(
          Kind.INVALID_SPECIFICATION,
          "The specification has a sandbox.* property, but this dispatcher would run its worker unconfined. Install the sandbox's bundle and pin dispatcher=sandbox, or remove the property.");
    }
    Tuning tuning = Tuning.of(specification, ranges);
    Worker.Context context =
        new Worker.Context(
            specification.runner().get(),
            enclosure,
            connector,
            launcher,
            new Threads("supervisor"),
            timer);
    Environment environment = environments.acquire(specification);
    Pool pool = new Pool(scheduler, specification, tuning, context, environment);
    SupervisedDispatcher dispatcher =
        new SupervisedDispatcher(pool, context, environment, () -> settings);
    dispatchers.add(dispatcher);
    var unused = dispatcher.closed().thenRun(() -> dispatchers.remove(dispatcher));
    return dispatcher;
  }

  /**
   * Checked here, since the sandbox's bundle may not be installed, or another dispatcher may be
   * pinned.
   */
  private static boolean asksForConfinement(WorkerSpecification specification) {
    return specification.properties().keySet().stream().anyMatch(key -> key.startsWith("sandbox."));
  }

  /** Closes the dispatchers in parallel, and returns when they are gone. */
  void stop() {
    synchronized (this) {
      stopped = true;
    }
    List<Thread> closers =
        dispatchers.stream().map(each -> threads.start("close", () -> close(each))).toList();
    Deadline deadline = Deadline.after(settings.closeLimit());
    closers.forEach(deadline::join);
    deadline.await(environments.cleanUpUnused());
  }

  private static void close(WorkerDispatcher dispatcher) {
    try {
      dispatcher.close();
    } catch (RuntimeException e) {
      LOG.warn("A dispatcher's connector failed to close.", e);
    }
  }
}

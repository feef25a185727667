package io.udfdispatch.supervisor.worker;

import io.udfdispatch.api.Command;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.spi.StreamOptions;
import io.udfdispatch.spi.WorkerStream.Ending;
import io.udfdispatch.supervisor.WorkerConnection;
import io.udfdispatch.supervisor.WorkerConnector;
import io.udfdispatch.supervisor.process.ChildProcess;
import io.udfdispatch.supervisor.process.Race;
import io.udfdispatch.support.Deadline;
import io.udfdispatch.support.Threads;
import io.udfdispatch.support.Timer;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The one owner of a worker's process, connection and socket directory.
 *
 * <p>Its whole life is {@link #run}, on a thread of its own. Other threads only read its futures
 * and ask it to stop, so a stop cannot race the start: whatever was made is ended by the thread
 * that made it.
 */
public final class Worker implements Runnable {
  private static final Logger LOG = LoggerFactory.getLogger(Worker.class);
  private static final Logger OUTPUT = LoggerFactory.getLogger("io.udfdispatch.worker.output");

  /** After an exit, the transport has this long to deliver what the worker sent last. */
  private static final Duration LAST_MESSAGES = Duration.ofSeconds(1);

  /** What a dispatcher's workers have in common. */
  public record Kit(
      WorkerSpecification specification,
      WorkerConnector connector,
      Supplier<CompletableFuture<?>> environment,
      Threads threads,
      Timer timer) {}

  private final String id = UUID.randomUUID().toString();
  private final Kit kit;
  private final WorkerLimits limits;
  private final StreamOptions session;
  private final WorkerFailures failures;
  private final SocketDirectory sockets;
  private final CompletableFuture<WorkerConnection> ready = new CompletableFuture<>();
  private final CompletableFuture<Ending> stop = new CompletableFuture<>();
  private final CompletableFuture<UdfException> death = new CompletableFuture<>();
  private @Nullable WorkerConnection connection;
  private volatile @Nullable ChildProcess process;

  public Worker(Kit kit, WorkerLimits hostLimits, StreamOptions session) {
    this.kit = kit;
    this.session = session;
    limits = hostLimits.tunedBy(kit.specification());
    failures = new WorkerFailures(session.function(), kit.specification(), limits);
    sockets = new SocketDirectory(limits.socketFolders());
  }

  /** Enough of the id to tell workers apart in logs and thread names. */
  public String shortId() {
    return id.substring(0, 8);
  }

  /** Fails with a {@link UdfException}, and only once all that the start made is gone. */
  CompletableFuture<WorkerConnection> ready() {
    return ready;
  }

  /** Completes if the worker dies or hangs before it is asked to stop. */
  CompletableFuture<UdfException> death() {
    return death;
  }

  /** Makes a failure of whatever was thrown, with this worker's last output. */
  UdfException explain(Throwable thrown) {
    return failures.explain(thrown, lastOutput());
  }

  String lastOutput() {
    ChildProcess launched = process;
    return launched == null ? "" : launched.lastOutput();
  }

  /** Returns at once. Only after a clean ending is the worker asked before it is signalled. */
  public void stop(Ending ending) {
    stop.complete(ending);
  }

  @Override
  public void run() {
    try {
      awaitEnvironment();
      WorkerConnection link = kit.connector().prepare(sockets);
      connection = link;
      ChildProcess child = launch(link);
      process = child;
      awaitConnection(link, child);
      ready.complete(link);
      watch(link, child);
    } catch (Throwable e) {
      tearDown();
      UdfException failure = explain(e);
      ready.completeExceptionally(failure);
      death.complete(failure);
      return;
    }
    tearDown();
  }

  private void awaitEnvironment() {
    CompletableFuture<?> environment = kit.environment().get();
    // The environment's commands have time-outs of their own.
    CompletableFuture.anyOf(environment, stop).join();
    checkStillWanted();
  }

  private ChildProcess launch(WorkerConnection link) {
    Command runner = kit.specification().runner().orElseThrow();
    List<String> arguments = new ArrayList<>(runner.arguments());
    arguments.addAll(List.of("--id", id, "--connection", link.address()));
    Map<String, String> variables = new HashMap<>(runner.environment());
    variables.putAll(link.environment());
    try {
      return ChildProcess.launch(
          runner.withArguments(arguments).withEnvironment(variables),
          "worker-" + shortId(),
          kit.threads(),
          line -> OUTPUT.info("[{} {}] {}", shortId(), session.scope(), line));
    } catch (IOException e) {
      throw failures.cannotLaunch(e);
    }
  }

  private void awaitConnection(WorkerConnection link, ChildProcess child) {
    CompletableFuture<?> connected = link.connect().toCompletableFuture();
    Race.await(kit.timer(), limits.start(), connected, child.exit(), stop);
    checkStillWanted();
    if (child.exit().isDone()) {
      throw failures.exitedEarly(child.exit().join());
    }
    if (!connected.isDone()) {
      throw failures.neverConnected(link.address());
    }
    connected.join();
  }

  private void checkStillWanted() {
    if (stop.isDone()) {
      throw failures.notWanted();
    }
  }

  private void watch(WorkerConnection link, ChildProcess child) {
    Liveness liveness = new Liveness(link, child, limits);
    while (true) {
      Race.await(kit.timer(), limits.heartbeatInterval(), stop, child.exit());
      if (stop.isDone()) {
        return;
      }
      if (child.exit().isDone()) {
        death.complete(failures.died(child.exit().join(), lastOutput()));
        Deadline.after(LAST_MESSAGES).await(stop);
        return;
      }
      if (liveness.isHung()) {
        death.complete(failures.hung(lastOutput()));
        return;
      }
    }
  }

  /** Asks, waits, kills, reaps. No step's failure keeps the next from running. */
  private void tearDown() {
    WorkerConnection link = connection;
    ChildProcess child = process;
    Deadline asking = Deadline.after(limits.shutdown());
    boolean clean = stop.getNow(Ending.BROKEN) == Ending.CLEAN;
    boolean leaving = link != null && child != null && clean && ask(link, child, asking);
    if (link != null) {
      attempt("close its connection", link::close);
    }
    if (child != null) {
      if (leaving) {
        asking.await(child.exit());
      }
      attempt("stop its process", () -> child.stop(limits.grace()));
    }
    sockets.delete();
  }

  /** Returns whether the worker agreed to leave. */
  private boolean ask(WorkerConnection link, ChildProcess child, Deadline deadline) {
    try {
      child.noteDescendants();
      CompletableFuture<?> answer = link.shutdown("Its session has ended.").toCompletableFuture();
      return deadline.await(answer) && !answer.isCompletedExceptionally();
    } catch (RuntimeException | Error e) {
      LOG.warn("The worker {} could not be asked to shut down.", shortId(), e);
      return false;
    }
  }

  private void attempt(String purpose, Runnable step) {
    try {
      step.run();
    } catch (RuntimeException | Error e) {
      LOG.warn("While ending the worker {}, the host failed to {}.", shortId(), purpose, e);
    }
  }
}

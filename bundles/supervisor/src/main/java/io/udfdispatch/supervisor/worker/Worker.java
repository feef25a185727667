package io.udfdispatch.supervisor.worker;

import io.udfdispatch.api.Command;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.spi.WorkerStream.Ending;
import io.udfdispatch.supervisor.Enclosure;
import io.udfdispatch.supervisor.WorkerConnection;
import io.udfdispatch.supervisor.WorkerConnector;
import io.udfdispatch.supervisor.process.ChildProcess;
import io.udfdispatch.supervisor.process.Launcher;
import io.udfdispatch.supervisor.process.Surroundings;
import io.udfdispatch.support.Deadline;
import io.udfdispatch.support.Shortages;
import io.udfdispatch.support.Threads;
import io.udfdispatch.support.Timer;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The one owner of a worker's process, connection and socket directory.
 *
 * <p>Its whole life runs on a thread of its own. Other threads only look at it and ask it to stop,
 * so a stop cannot race the start: whatever was made is ended by the thread that made it.
 */
public final class Worker {
  private static final Logger LOG = LoggerFactory.getLogger(Worker.class);
  private static final Logger OUTPUT = LoggerFactory.getLogger("io.udfdispatch.worker.output");

  /** After an exit, the transport has this long to deliver what the worker sent last. */
  private static final Duration LAST_MESSAGES = Duration.ofSeconds(1);

  /** What a hung worker gets to print its stack. */
  private static final Duration STACK = Duration.ofMillis(300);

  /** What a dispatcher's workers have in common. */
  public record Kit(
      Command runner,
      @Nullable Enclosure enclosure,
      WorkerConnector connector,
      Launcher launcher,
      Threads threads,
      Timer timer) {}

  /**
   * What one worker runs under.
   *
   * @param memoryCap in bytes, or {@link Long#MAX_VALUE}
   * @param weighed whether there is that or another limit on its size
   */
  public record Terms(
      WorkerLimits limits, Surroundings surroundings, long memoryCap, boolean weighed) {}

  /** Hears of a worker's life, on the worker's thread. */
  public interface Observer {
    void onReady(WorkerConnection connection);

    /** In place of {@link #onReady}, and only once all that the start made is gone. */
    void onStartFailed(Diagnosis diagnosis);

    /** It died, hung or grew too large after it was ready, and before it was asked to stop. */
    void onDeath(Diagnosis diagnosis);

    /** Always the last call. */
    void onGone();
  }

  private final String id = UUID.randomUUID().toString();
  private final Kit kit;
  private final WorkerLimits limits;
  private final Surroundings surroundings;
  private final MemoryCap memory;
  private final WorkerFailures failures;
  private final SocketDirectory sockets;
  private final Site site;
  private final CompletableFuture<Ending> stop = new CompletableFuture<>();
  private @Nullable WorkerConnection connection;
  private volatile @Nullable ChildProcess process;
  private volatile Map<String, String> metrics = Map.of();
  private volatile String owner = "(spare)";

  public Worker(Kit kit, Terms terms) {
    this.kit = kit;
    limits = terms.limits();
    surroundings = terms.surroundings().within(kit.enclosure());
    memory = new MemoryCap(terms.memoryCap(), terms.weighed(), kit.timer());
    failures = new WorkerFailures(kit.runner(), limits);
    sockets = new SocketDirectory(limits.socketFolders());
    site = new Site(sockets, this::process, task -> kit.threads().start("peer-" + shortId(), task));
  }

  /** Enough of the id to tell workers apart in logs and thread names. */
  public String shortId() {
    return id.substring(0, 8);
  }

  /** Tags its output from now on. */
  public void belongTo(WorkerScope scope) {
    owner = scope.toString();
  }

  /** Empty until it has been launched. Use only what is meant for any thread. */
  public Optional<ChildProcess> process() {
    return Optional.ofNullable(process);
  }

  /** What it reported with its latest heartbeat. */
  public Map<String, String> metrics() {
    return metrics;
  }

  public String lastOutput() {
    return process().map(child -> child.lastOutput(0)).orElse("");
  }

  /** Returns at once. */
  public void start(Observer observer) {
    try {
      kit.threads().start("worker-" + shortId(), () -> live(observer));
    } catch (OutOfMemoryError noMoreThreads) {
      observer.onStartFailed(failures.shortage(noMoreThreads + "."));
      observer.onGone();
    }
  }

  /** Returns at once. Only after a clean ending is the worker asked before it is signalled. */
  public void stop(Ending ending) {
    stop.complete(ending);
  }

  private void live(Observer observer) {
    Optional<Diagnosis> startFailure = Optional.empty();
    try {
      startFailure = startUp();
      WorkerConnection link = connection;
      ChildProcess child = process;
      if (startFailure.isEmpty() && link != null && child != null && !stop.isDone()) {
        observer.onReady(link);
        watch(link, child).ifPresent(death -> report(death, child, observer));
      }
    } finally {
      tearDown();
      startFailure.ifPresent(observer::onStartFailed);
      observer.onGone();
    }
  }

  /** Returns no failure if it was stopped meanwhile. */
  private Optional<Diagnosis> startUp() {
    // Asked first, since a launch that runs out of descriptors halfway can close someone else's.
    Optional<Diagnosis> shortage = shortage();
    if (shortage.isPresent()) {
      return shortage;
    }
    try {
      WorkerConnection link = PlugInFault.marking(() -> kit.connector().prepare(site));
      connection = link;
      if (stop.isDone()) {
        return Optional.empty();
      }
      ChildProcess child = launch(link);
      process = child;
      return awaitConnection(link, child);
    } catch (IOException e) {
      return shortage().or(() -> Optional.of(failures.cannotLaunch(e)));
    } catch (RuntimeException | Error e) {
      return shortage().or(() -> Optional.of(failures.thrown(e)));
    }
  }

  private Optional<Diagnosis> shortage() {
    return Shortages.ofDescriptors().map(failures::shortage);
  }

  private ChildProcess launch(WorkerConnection link) throws IOException {
    List<String> arguments = new ArrayList<>(kit.runner().arguments());
    arguments.addAll(List.of("--id", id, "--connection", link.address()));
    Map<String, String> variables = new HashMap<>(kit.runner().environment());
    variables.putAll(link.environment());
    return kit.launcher()
        .launch(
            kit.runner().withArguments(arguments).withEnvironment(variables),
            surroundings,
            site.isPiped() ? Launcher.Stdio.PIPED : Launcher.Stdio.LOGGED,
            "worker-" + shortId(),
            kit.threads(),
            line -> OUTPUT.info("[{} {}] {}", shortId(), owner, line));
  }

  private Optional<Diagnosis> awaitConnection(WorkerConnection link, ChildProcess child)
      throws IOException {
    CompletableFuture<?> connected =
        PlugInFault.marking(() -> link.connect().toCompletableFuture());
    CompletableFuture<IOException> stranger = site.stranger();
    OptionalLong excess =
        memory.await(child, limits.start(), connected, child.exit(), stop, stranger);
    if (stop.isDone()) {
      return Optional.empty();
    }
    if (stranger.isDone() && !hasSucceeded(connected)) {
      return Optional.of(failures.portTaken(stranger.join()));
    }
    if (excess.isPresent()) {
      return Optional.of(failures.tooLarge(excess.getAsLong(), memory.bytes()));
    }
    if (site.isPiped() && (child.exit().isDone() || connected.isCompletedExceptionally())) {
      // What it wrote in place of an answer says more than its exit, which says more than a pipe
      // that has closed.
      Deadline lastWords = Deadline.after(LAST_MESSAGES);
      lastWords.await(connected);
      if (!hasSucceeded(connected) && failures.brokenOff(connected).isEmpty()) {
        lastWords.await(child.exit());
      }
    }
    if (!hasSucceeded(connected)) {
      return Optional.of(whyNotConnected(link, child, connected));
    }
    // It did answer. Its first stream will be told what came after that, even an exit.
    if (memory.watched()) {
      // Behind a wrapper, the real worker is a descendant.
      child.findDescendants();
    }
    return Optional.empty();
  }

  private static boolean hasSucceeded(CompletableFuture<?> future) {
    return future.isDone() && !future.isCompletedExceptionally();
  }

  private Diagnosis whyNotConnected(
      WorkerConnection link, ChildProcess child, CompletableFuture<?> connected) {
    Optional<Diagnosis> brokenOff = failures.brokenOff(connected);
    if (brokenOff.isPresent()) {
      return brokenOff.get();
    }
    if (child.exit().isDone()) {
      return failures.exitedEarly(child.exit().join());
    }
    try {
      connected.getNow(null);
    } catch (CompletionException | CancellationException e) {
      return failures.thrown(e);
    }
    return site.isPiped() ? failures.neverAnswered() : failures.neverConnected(link.address());
  }

  /** Returns when it is asked to stop, or with the reason why it is of no more use. */
  private Optional<Diagnosis> watch(WorkerConnection link, ChildProcess child) {
    Liveness liveness =
        new Liveness(link, child, limits, reported -> metrics = Map.copyOf(reported));
    try {
      while (true) {
        OptionalLong excess = memory.await(child, limits.heartbeatInterval(), stop, child.exit());
        if (stop.isDone()) {
          return Optional.empty();
        }
        if (excess.isPresent()) {
          return Optional.of(failures.tooLarge(excess.getAsLong(), memory.bytes()));
        }
        if (child.exit().isDone()) {
          return Optional.of(failures.died(child.exit().join()));
        }
        if (liveness.isHung()) {
          child.askForStack();
          Deadline.after(STACK).await(child.exit());
          return Optional.of(failures.hung());
        }
      }
    } catch (RuntimeException | Error e) {
      return Optional.of(failures.thrown(e));
    }
  }

  private void report(Diagnosis death, ChildProcess child, Observer observer) {
    observer.onDeath(death);
    if (child.exit().isDone()) {
      Deadline.after(LAST_MESSAGES).await(stop);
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
    attempt("delete its socket", sockets::delete);
    site.releasePort();
  }

  /** Returns whether the worker agreed to leave. */
  private boolean ask(WorkerConnection link, ChildProcess child, Deadline deadline) {
    try {
      child.noteDescendants();
      CompletableFuture<?> answer = link.shutdown("It is no longer needed.").toCompletableFuture();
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

package io.udfdispatch.shuffle.coordinator;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.udfdispatch.shuffle.MergeOptions;
import io.udfdispatch.shuffle.MergeReport;
import io.udfdispatch.shuffle.MergeRound;
import io.udfdispatch.shuffle.MergeStatus;
import io.udfdispatch.shuffle.Merger;
import io.udfdispatch.shuffle.ShuffleCoordinator;
import io.udfdispatch.shuffle.ShuffleMerge;
import io.udfdispatch.shuffle.coordinator.round.Plan;
import io.udfdispatch.shuffle.coordinator.round.Round;
import io.udfdispatch.support.SystemTimer;
import io.udfdispatch.support.Threads;
import io.udfdispatch.support.Timer;
import io.udfdispatch.support.Words;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The coordinator for plain Java. It has threads only while it has work. */
public final class Coordinator implements ShuffleCoordinator, AutoCloseable {
  /** For a caller who does not know how many maps there are. */
  public static final int ANY_MAPS = Integer.MAX_VALUE;

  private static final int MOST_ROUNDS = 10_000;
  private static final int MOST_THREADS = 4096;
  private static final String STOPPED = "The shuffle coordinator has stopped.";

  private final Threads threads = new Threads("shuffle-coordinator");
  private final SystemTimer clock = new SystemTimer(threads);
  private final Timer timer;
  private final ThreadPoolExecutor executor =
      new ThreadPoolExecutor(
          0,
          MOST_THREADS,
          1,
          SECONDS,
          new SynchronousQueue<>(),
          task -> threads.create("call", task),
          (task, pool) -> {
            throw new RejectedExecutionException(
                pool.isShutdown()
                    ? STOPPED
                    : "The coordinator has "
                        + Words.count(MOST_THREADS, "attempt")
                        + " under way already.");
          });

  /** Added to only under this object's lock. */
  private final Set<Round> rounds = ConcurrentHashMap.newKeySet();

  private boolean closed;

  public Coordinator() {
    timer = clock;
  }

  Coordinator(Timer timer) {
    this.timer = timer;
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // Neither action throws.
  public CompletableFuture<List<MergeStatus>> finalizeMerge(
      Merger merger, ShuffleMerge merge, MergeOptions options) {
    MergeRound round = begin(merge, List.of(merger), ANY_MAPS, options);
    CompletableFuture<List<MergeStatus>> statuses = new CompletableFuture<>();
    round
        .report()
        .whenComplete(
            (report, abort) -> {
              Throwable failure = abort != null ? abort : report.failures().get(merger);
              if (failure == null) {
                statuses.complete(report.answers().get(merger));
              } else {
                statuses.completeExceptionally(failure);
              }
            });
    statuses.whenComplete((done, failure) -> round.cancel());
    round.finalizeNow();
    return statuses;
  }

  @Override
  public MergeRound begin(
      ShuffleMerge merge, Collection<Merger> mergers, int maps, MergeOptions options) {
    return begin(new Plan(merge, List.copyOf(mergers), maps, options), null);
  }

  @Override
  public MergeRound begin(
      ShuffleMerge merge,
      Collection<Merger> mergers,
      int maps,
      MergeOptions options,
      BiConsumer<Merger, MergeReport> lateAnswers) {
    return begin(new Plan(merge, List.copyOf(mergers), maps, options), requireNonNull(lateAnswers));
  }

  private Round begin(Plan plan, @Nullable BiConsumer<Merger, MergeReport> lateAnswers) {
    Round round = new Round(plan, timer, executor, lateAnswers, rounds::remove);
    admit(round).ifPresent(round::abort);
    if (plan.maps() == 0) {
      round.finalizeNow();
    }
    return round;
  }

  /** Registers the round, or returns the reason why it cannot. */
  private synchronized Optional<String> admit(Round round) {
    if (closed) {
      return Optional.of(STOPPED);
    }
    if (rounds.size() >= MOST_ROUNDS) {
      return Optional.of(
          "The coordinator has "
              + Words.count(MOST_ROUNDS, "round")
              + " open. Cancel those whose maps will never finish.");
    }
    rounds.add(round);
    return Optional.empty();
  }

  /** Fails the open rounds, and returns when its connections and threads are gone. */
  @Override
  public void close() {
    synchronized (this) {
      closed = true;
    }
    List.copyOf(rounds).forEach(round -> round.abort(STOPPED));
    clock.close();
    executor.shutdown();
    threads.awaitEnd();
  }
}

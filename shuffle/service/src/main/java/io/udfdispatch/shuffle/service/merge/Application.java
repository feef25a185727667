package io.udfdispatch.shuffle.service.merge;

import io.udfdispatch.shuffle.service.ShuffleService;
import io.udfdispatch.shuffle.service.merge.Registration.Merging;
import io.udfdispatch.shuffle.service.net.Refusal;
import io.udfdispatch.support.Timer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;

/**
 * What the service holds for one application. Requests take its read lock. A registration and the
 * end take the write lock, so that no request creates a file during their clean-up.
 */
final class Application {
  private static final int MOST_FOLDERS = 100_000;

  final String id;
  final Answers answers;
  private final SparkLibrary library;
  private final Timer timer;
  private final ReadWriteLock lock = new ReentrantReadWriteLock();
  private final Set<String> executors = ConcurrentHashMap.newKeySet();
  private final Set<Path> blockFolders = ConcurrentHashMap.newKeySet();
  private Optional<Merging> merging = Optional.empty();
  private List<Path> mergeFolders = List.of();
  private boolean ended;
  private volatile boolean finished;
  private volatile Duration lastRequest;

  Application(String id, Answers answers, SparkLibrary library, Timer timer) {
    this.id = id;
    this.answers = answers;
    this.library = library;
    this.timer = timer;
    lastRequest = timer.now();
  }

  static Refusal unknown(String id) {
    return new Refusal(
        "The application %s is not known here. None of its executors has registered, or it was removed."
            .formatted(id));
  }

  void register(String executorId, Registration registration) {
    holding(
        lock.writeLock(),
        () -> {
          if (Math.max(executors.size(), blockFolders.size()) >= MOST_FOLDERS) {
            throw new Refusal(
                "The application %s is at the limit of %s executors or folders."
                    .formatted(id, MOST_FOLDERS));
          }
          if (registration.merging().filter(this::supersedes).isPresent()) {
            dropMerges();
            merging = registration.merging();
            mergeFolders = registration.mergeFolders();
          }
          library.register(id, executorId, registration);
          blockFolders.addAll(registration.blockFolders());
          return executors.add(executorId);
        });
  }

  /** As in Spark, the first executor of the latest attempt says where merged files go. */
  private boolean supersedes(Merging offered) {
    return merging.isEmpty() || offered.attempt() > merging.get().attempt();
  }

  /** Runs a request, unless the application has ended. */
  <T> T serve(Supplier<T> request) {
    return holding(lock.readLock(), request);
  }

  /** Like {@link #serve}. */
  void run(Runnable request) {
    serve(
        () -> {
          request.run();
          return true;
        });
  }

  /** For a request that is being served. Returns the attempt that merges. */
  int checkMerges() {
    return merging
        .orElseThrow(
            () ->
                new Refusal(
                    "The application %s does not push: no executor has named a merge folder."
                        .formatted(id)))
        .attempt();
  }

  /** For a request that is being served. */
  void checkAttempt(int attempt) {
    int current = checkMerges();
    if (attempt != current) {
      throw new Refusal(
          "The request is for %s of the application %s, whose executors have registered %s."
              .formatted(attempt(attempt), id, attempt(current)));
    }
  }

  private static String attempt(int number) {
    return number == Registration.NO_ATTEMPT ? "no attempt" : "attempt " + number;
  }

  private <T> T holding(Lock held, Supplier<T> request) {
    held.lock();
    try {
      if (ended || finished) {
        throw unknown(id);
      }
      lastRequest = timer.now();
      return request.get();
    } finally {
      held.unlock();
    }
  }

  /** Marks it for the next sweep, since an event loop has no time to delete its files. */
  void finish() {
    finished = true;
  }

  boolean isFinished() {
    return finished;
  }

  /** Refuses all further requests, and makes Spark forget it. */
  void end() {
    lock.writeLock().lock();
    try {
      ended = true;
    } finally {
      lock.writeLock().unlock();
    }
    library.forgetExecutors(id);
    dropMerges();
  }

  /** After its end. */
  void deleteBlocks() {
    blockFolders.forEach(ShuffleFiles::deleteBlocks);
  }

  private void dropMerges() {
    library.forgetMerges(id);
    answers.clear();
    mergeFolders.forEach(folder -> ShuffleFiles.deleteMerged(folder, id));
  }

  Duration idle() {
    return timer.now().minus(lastRequest);
  }

  ShuffleService.Application describe() {
    return new Description(id, executors.size(), answers.count(), idle());
  }

  private record Description(String id, int executors, int finalizedShuffles, Duration idleTime)
      implements ShuffleService.Application {}
}

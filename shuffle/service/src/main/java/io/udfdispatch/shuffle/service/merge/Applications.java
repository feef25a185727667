package io.udfdispatch.shuffle.service.merge;

import io.udfdispatch.shuffle.service.ShuffleService;
import io.udfdispatch.shuffle.service.net.Refusal;
import io.udfdispatch.support.Timer;
import io.udfdispatch.support.Words;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The applications that have registered. Thread-safe, but only one thread may remove them. */
public final class Applications {
  private static final Logger LOG = LoggerFactory.getLogger(Applications.class);
  private static final int MOST = 10_000;

  private final Map<String, Application> byId = new ConcurrentSkipListMap<>();
  private final AtomicLong answerBytes = new AtomicLong();
  private final LongSupplier mostAnswerBytes;
  private final SparkLibrary library;
  private final Timer timer;

  Applications(SparkLibrary library, LongSupplier mostAnswerBytes, Timer timer) {
    this.library = library;
    this.mostAnswerBytes = mostAnswerBytes;
    this.timer = timer;
  }

  Application get(String id) {
    Application found = byId.get(id);
    if (found == null) {
      throw Application.unknown(id);
    }
    return found;
  }

  synchronized Application getOrAdd(String id) {
    if (!byId.containsKey(id) && byId.size() >= MOST) {
      throw new Refusal("This shuffle service has " + MOST + " applications, which is its limit.");
    }
    return byId.computeIfAbsent(
        id, absent -> new Application(id, new Answers(answerBytes), library, timer));
  }

  /** Before a merge is finalized, so that a refusal loses nothing. */
  void checkRoomForAnswer() {
    long most = mostAnswerBytes.getAsLong();
    if (answerBytes.get() >= most) {
      throw new Refusal(
          "This shuffle service keeps %s of answers, its shuffleAnswerBytes. Remove finished applications."
              .formatted(Words.bytes(most)));
    }
  }

  public List<ShuffleService.Application> describe() {
    return byId.values().stream().map(Application::describe).toList();
  }

  /** Deletes its files too. Returns whether it was known. */
  public boolean remove(String id) {
    Application found = byId.get(id);
    if (found == null) {
      return false;
    }
    // Its id stays taken meanwhile, or a new application of that id could lose its files.
    try {
      found.end();
      found.deleteBlocks();
    } finally {
      byId.remove(id);
    }
    return true;
  }

  /** Removes those that have finished, or have been idle for that long. */
  public void sweep(Optional<Duration> idleTime) {
    for (Application application : byId.values()) {
      if (application.isFinished()) {
        LOG.info("The application {} is removed, as a client has asked.", application.id);
        remove(application.id);
      } else if (idleTime.filter(limit -> application.idle().compareTo(limit) >= 0).isPresent()) {
        LOG.info(
            "The application {} is removed, after {} without a request.",
            application.id,
            Words.duration(idleTime.get()));
        remove(application.id);
      }
    }
  }

  /**
   * Merged files are useless once Spark's library has forgotten them. Blocks stay, since their
   * executors may still run.
   */
  void endAll() {
    sweep(Optional.empty());
    byId.values().forEach(Application::end);
    byId.clear();
  }
}

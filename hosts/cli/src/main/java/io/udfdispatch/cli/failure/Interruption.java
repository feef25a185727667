package io.udfdispatch.cli.failure;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.udfdispatch.cli.log.ConsoleLog;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;

/**
 * Turns SIGINT and SIGTERM into a failure of the main thread, and holds the JVM until that thread
 * has unwound. So one piece of code cleans up, however a command ends.
 */
public final class Interruption implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(20);
  private static final Duration PROD_INTERVAL = Duration.ofMillis(100);

  private final Thread main = Thread.currentThread();
  private final CountDownLatch unwound = new CountDownLatch(1);
  private final List<Runnable> cancellations = new CopyOnWriteArrayList<>();
  private final List<Runnable> lastResorts = new CopyOnWriteArrayList<>();
  private volatile boolean happened;

  private Interruption() {}

  /** Watches over the calling thread until closed. */
  public static Interruption watch() {
    Interruption interruption = new Interruption();
    Runtime.getRuntime().addShutdownHook(new Thread(interruption::stop, "udf-interruption"));
    return interruption;
  }

  public boolean happened() {
    return happened;
  }

  /** Adds a way to end work that an interrupt does not reach. It may be called many times. */
  public void cancelWith(Runnable cancellation) {
    cancellations.add(cancellation);
  }

  /** Adds clean-up that must happen even if the main thread is stuck. */
  public void asLastResort(Runnable cleanUp) {
    lastResorts.add(cleanUp);
  }

  @Override
  public void close() {
    unwound.countDown();
  }

  private void stop() {
    if (unwound.getCount() == 0) {
      return;
    }
    happened = true;
    ConsoleLog.silenceWarnings();
    main.interrupt();
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    try {
      // A cancel ends only the query under way, and another may start just after it.
      do {
        cancellations.forEach(Runnable::run);
      } while (!unwound.await(PROD_INTERVAL.toMillis(), MILLISECONDS)
          && deadline - System.nanoTime() > 0);
    } catch (InterruptedException interrupt) {
      Thread.currentThread().interrupt();
    }
    lastResorts.forEach(Runnable::run);
  }
}

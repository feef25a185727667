package io.udfdispatch.console.swap;

import io.udfdispatch.console.host.Host;
import io.udfdispatch.installer.BundleJar;
import io.udfdispatch.installer.UnusableJarException;
import io.udfdispatch.support.Threads;
import io.udfdispatch.support.shell.RefusedException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.osgi.framework.BundleContext;

/** Runs swaps one at a time, on the operator's thread. Thread-safe. */
public final class Swaps implements AutoCloseable {
  private final BundleContext context;
  private final Host host;
  private final Threads threads;
  private final OutgoingBundles outgoing;
  private final AtomicBoolean busy = new AtomicBoolean();
  private final CountDownLatch closed = new CountDownLatch(1);

  public Swaps(BundleContext context, Host host, Threads threads) {
    this.context = context;
    this.host = host;
    this.threads = threads;
    outgoing = new OutgoingBundles(context);
  }

  /**
   * Returns once the old version is uninstalled.
   *
   * @throws RefusedException which says what serves now
   */
  public void run(Path jar, Duration patience, Consumer<String> progress) {
    if (!busy.compareAndSet(false, true)) {
      throw new RefusedException("Another swap is under way. Wait for it, or interrupt it.");
    }
    try {
      Plan plan = Plan.of(context, BundleJar.read(jar), outgoing);
      new Swap(plan, host, threads, closed, outgoing, progress).run(context, patience);
    } catch (UnusableJarException e) {
      throw new RefusedException("Cannot use " + jar + ": " + e.getMessage());
    } finally {
      busy.set(false);
    }
  }

  /** Ends the wait of a swap as an interrupt would. */
  @Override
  public void close() {
    closed.countDown();
  }
}

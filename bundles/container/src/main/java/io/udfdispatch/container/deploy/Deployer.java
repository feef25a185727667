package io.udfdispatch.container.deploy;

import static io.udfdispatch.container.deploy.DeployFolder.LOG;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.udfdispatch.support.Deadline;
import io.udfdispatch.support.Threads;
import io.udfdispatch.support.Words;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleEvent;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.osgi.framework.SynchronousBundleListener;
import org.osgi.framework.hooks.bundle.CollisionHook;

/**
 * The thread that deploys jars. It is not File Install's, so settings still apply while a
 * dispatcher drains, and jars that arrive together are taken together.
 */
final class Deployer implements Deployments.Lifecycle {
  /**
   * Longer than File Install's poll, with each of which it reports a jar that is being replaced.
   */
  private static final Duration QUIET = Duration.ofMillis(700);

  private static final Duration LONGEST_UNREST = Duration.ofSeconds(10);
  private static final Duration IDLE_CHECK = Duration.ofMillis(500);
  private static final Duration FIRST_PASS = Duration.ofSeconds(30);
  private static final Duration THREADS_END = Duration.ofSeconds(10);

  private final Threads threads = new Threads("deploy");
  private final CompletableFuture<Boolean> firstPass = new CompletableFuture<>();
  private final Deployments deployments;

  private final Object lock = new Object();
  private final Set<Path> changed = new TreeSet<>();
  private long changes = 1;
  private long changesSeen;
  private boolean closed;
  private @Nullable Thread thread;
  private boolean inActivator;

  Deployer(BundleContext context, Path copies) {
    deployments = new Deployments(context, copies, this);
    context.addBundleListener((SynchronousBundleListener) this::onBundleEvent);
    // A trial, and a jar in place of a built-in one, have the name and version of another bundle.
    CollisionHook twins = (operation, target, rivals) -> rivals.removeIf(any -> isOurThread());
    context.registerService(CollisionHook.class, twins, null);
  }

  /** Returns when the jars that have been reported are deployed. */
  void open() {
    synchronized (lock) {
      if (closed) {
        return;
      }
      thread = threads.start("jars", this::run);
    }
    if (!Deadline.after(FIRST_PASS).await(firstPass)) {
      LOG.warn("A deployed bundle is still starting after {}.", Words.duration(FIRST_PASS));
    }
  }

  void changed(Path file) {
    synchronized (lock) {
      changed.add(file);
      wake();
    }
  }

  private void wake() {
    synchronized (lock) {
      changes++;
      lock.notifyAll();
    }
  }

  private boolean isOurThread() {
    synchronized (lock) {
      return Thread.currentThread().equals(thread);
    }
  }

  private void onBundleEvent(BundleEvent event) {
    if (event.getBundle().getBundleId() == Constants.SYSTEM_BUNDLE_ID) {
      if (event.getType() == BundleEvent.STOPPING) {
        halt();
      }
    } else if (event.getType() == BundleEvent.INSTALLED && !isOurThread()) {
      // What the operator installs in the shell may be what a jar has been lacking.
      wake();
    }
  }

  private void run() {
    try {
      while (awaitWork()) {
        work();
        firstPass.complete(true);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      firstPass.complete(false);
    }
  }

  @SuppressWarnings("WaitNotInLoop") // Waking early only means looking early.
  private boolean awaitWork() throws InterruptedException {
    synchronized (lock) {
      if (deployments.hasRefreshWaiting() && changes == changesSeen && !closed) {
        NANOSECONDS.timedWait(lock, IDLE_CHECK.toNanos());
      }
      while (!deployments.hasRefreshWaiting() && changes == changesSeen && !closed) {
        lock.wait();
      }
      Deadline unrest = Deadline.after(firstPass.isDone() ? LONGEST_UNREST : Duration.ZERO);
      long last = changesSeen;
      while (last != changes && !closed && !unrest.hasPassed()) {
        last = changes;
        NANOSECONDS.timedWait(lock, QUIET.toNanos());
      }
      return !closed;
    }
  }

  private void work() {
    boolean anyChange;
    List<Path> files;
    synchronized (lock) {
      anyChange = changes != changesSeen;
      changesSeen = changes;
      files = List.copyOf(changed);
      changed.clear();
    }
    try {
      if (anyChange) {
        deployments.reconcile(files);
      } else {
        deployments.refresh();
      }
    } catch (BundleException | RuntimeException e) {
      report("The deploy folder could not be applied in full. Touch a jar to try again.", e);
    }
  }

  private void report(String message, Exception failure) {
    synchronized (lock) {
      if (closed) {
        return;
      }
    }
    LOG.error("{}", message, failure);
  }

  @Override
  public void start(Bundle bundle) throws BundleException {
    synchronized (lock) {
      if (closed) {
        throw new IllegalStateException("The container is stopping.");
      }
      inActivator = true;
    }
    try {
      bundle.start();
    } finally {
      synchronized (lock) {
        inActivator = false;
        // Whether ours or the activator's own, it would spoil the next call of the framework.
        Thread.interrupted();
      }
    }
  }

  @Override
  public void retire(Bundle dispatcher, String fileName) {
    String name = Bundles.describe(dispatcher);
    LOG.info("Draining {}, since {} is gone.", name, fileName);
    threads.start(
        "drain",
        () -> {
          try {
            dispatcher.uninstall();
            LOG.info("Uninstalled {}.", name);
          } catch (BundleException | IllegalStateException e) {
            report(name + " could not be uninstalled.", e);
          }
          wake();
        });
  }

  /** The framework would wait for ever to stop a bundle whose activator hangs. */
  private void halt() {
    synchronized (lock) {
      closed = true;
      lock.notifyAll();
      if (inActivator && thread != null) {
        thread.interrupt();
      }
    }
  }

  void close() {
    halt();
    threads.awaitEnd(THREADS_END).forEach(name -> LOG.warn("The thread {} has not ended.", name));
  }
}

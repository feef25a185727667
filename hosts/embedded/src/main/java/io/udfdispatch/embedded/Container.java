package io.udfdispatch.embedded;

import io.udfdispatch.api.DispatcherManager;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.support.Causes;
import io.udfdispatch.support.Deadline;
import io.udfdispatch.support.OwnedFolder;
import io.udfdispatch.support.Threads;
import io.udfdispatch.support.Words;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.apache.felix.framework.FrameworkFactory;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.ServiceReference;
import org.osgi.framework.launch.Framework;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One Felix and its temporary storage.
 *
 * <p>It is started and stopped on a thread of its own. Felix's threads inherit their daemon status
 * from that one, and Felix gives up when the thread that drives it is interrupted.
 */
final class Container {
  private static final Logger LOG = LoggerFactory.getLogger(Container.class);
  private static final Duration START = Duration.ofMinutes(2);

  /** More than the manager and the supervisor together wait for a slow clean-up command. */
  private static final Duration STOP = Duration.ofMinutes(20);

  /** For an added bundle that was still starting, and has been interrupted. */
  private static final Duration ABANDON = Duration.ofSeconds(10);

  private final Threads threads = new Threads("platform");
  private final CompletableFuture<BundleContext> started = new CompletableFuture<>();
  private final CompletableFuture<@Nullable Void> stopRequested = new CompletableFuture<>();

  private final CompletableFuture<@Nullable Void> cancelRequested = new CompletableFuture<>();
  private final FrameworkSetup setup;
  private final GivenSettings settings;
  private final GivenBundles bundles;

  /** Set while it runs the added bundles' code, which may never return. Guarded by this. */
  private @Nullable Thread startingBundles;

  Container(FrameworkSetup setup, GivenSettings settings, GivenBundles bundles) {
    this.setup = setup;
    this.bundles = bundles;
    this.settings = settings;
  }

  void start() {
    synchronized (this) {
      if (stopRequested.isDone()) {
        throw failure("the JVM is exiting.").build();
      }
      threads.start("container", this::run);
    }
    if (!Deadline.after(START).await(started)) {
      String hint =
          isStartingBundles() ? " An added bundle's activator or component does not return." : "";
      throw failure("it took more than " + Words.duration(START) + "." + hint).build();
    }
  }

  private synchronized boolean isStartingBundles() {
    return startingBundles != null;
  }

  <T> T service(Class<T> type) {
    return find(type)
        .orElseThrow(() -> failure("no bundle provides " + type.getSimpleName() + ".").build());
  }

  <T> Optional<T> find(Class<T> type) {
    BundleContext context = context();
    ServiceReference<?> reference = context.getServiceReference(type.getName());
    Object service = reference == null ? null : context.getService(reference);
    // Unless its package is shared, a bundle has a class of its own by that name.
    return Optional.ofNullable(service).filter(type::isInstance).map(type::cast);
  }

  BundleContext context() {
    try {
      return started.join();
    } catch (CompletionException e) {
      Throwable cause = Causes.ofFuture(e);
      if (cause instanceof IllegalArgumentException) {
        throw new IllegalArgumentException(cause.getMessage(), cause);
      }
      String repair =
          cause instanceof IOException
              ? " Check that java.io.tmpdir is writable and has room."
              : "";
      throw failure(cause + "." + repair).cause(cause).build();
    }
  }

  /** Cancels the open sessions, even if {@link #drainAndStop} is waiting for them. */
  void stop() {
    cancelRequested.complete(null);
    drainAndStop();
  }

  /** The manager holds up the framework's stop until its sessions have drained. */
  void drainAndStop() {
    Duration limit = STOP;
    synchronized (this) {
      stopRequested.complete(null);
      if (startingBundles != null) {
        startingBundles.interrupt();
        limit = ABANDON;
      }
    }
    if (!threads.awaitEnd(limit).isEmpty()) {
      LOG.warn("The platform has not stopped after {}.", Words.duration(limit));
    }
  }

  private void run() {
    try {
      Path temp = Path.of(System.getProperty("java.io.tmpdir"));
      try (OwnedFolder folder = OwnedFolder.create(OwnedFolder.nameIn(temp))) {
        Path storage = folder.path().resolve("felix");
        Map<String, String> properties = setup.properties(storage, bundles, settings);
        runFramework(new FrameworkFactory().newFramework(properties), folder);
      }
    } catch (Throwable e) {
      if (!started.completeExceptionally(e)) {
        LOG.warn("The platform did not stop cleanly.", e);
      }
    }
  }

  private void runFramework(Framework framework, OwnedFolder folder) throws Exception {
    try {
      framework.start();
      BundleContext context = framework.getBundleContext();
      CarriedBundles.start(context);
      startBundles(context);
      settings.checkTaken(context);
      started.complete(context);
      folder.sweepSiblings();
      stopRequested.join();
      // Whoever has the context may have stopped the framework already.
      if (framework.getState() == Bundle.ACTIVE) {
        if (cancelRequested.isDone()) {
          stopManager(context);
        } else {
          threads.start("cancel", () -> cutDrainShortOnRequest(context));
        }
      }
    } finally {
      try {
        framework.stop();
        framework.waitForStop(STOP.toMillis());
      } finally {
        cancelRequested.complete(null);
      }
    }
  }

  private void startBundles(BundleContext context) throws Exception {
    synchronized (this) {
      if (bundles.isEmpty() || stopRequested.isDone()) {
        return;
      }
      startingBundles = Thread.currentThread();
    }
    try {
      bundles.start(context);
    } finally {
      synchronized (this) {
        startingBundles = null;
        // The interrupt was meant for the bundles, and Felix has yet to be stopped.
        Thread.interrupted();
      }
    }
  }

  private void cutDrainShortOnRequest(BundleContext context) {
    cancelRequested.join();
    try {
      stopManager(context);
    } catch (BundleException | IllegalStateException e) {
      LOG.debug("The manager has stopped meanwhile.", e);
    }
  }

  /** Cancels the open sessions. */
  private static void stopManager(BundleContext context) throws BundleException {
    ServiceReference<?> manager = context.getServiceReference(DispatcherManager.class.getName());
    Bundle bundle = manager == null ? null : manager.getBundle();
    if (bundle != null) {
      bundle.stop();
    }
  }

  private static UdfException.Builder failure(String reason) {
    return UdfException.builder(Kind.UNAVAILABLE, "The platform could not start: " + reason)
        .retryable(false);
  }
}

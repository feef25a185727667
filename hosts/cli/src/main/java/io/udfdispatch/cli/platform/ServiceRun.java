package io.udfdispatch.cli.platform;

import io.udfdispatch.api.DispatcherManager;
import io.udfdispatch.cli.log.ServiceLog;
import io.udfdispatch.embedded.Platform;
import io.udfdispatch.support.signal.Signals;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.ServiceReference;
import org.osgi.framework.launch.Framework;
import org.osgi.service.condition.Condition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a platform as a service, until a signal or the shell stops its framework. The manager drains
 * its sessions before any bundle stops.
 */
public final class ServiceRun {
  private static final Logger LOG = LoggerFactory.getLogger("io.udfdispatch.container");
  private static final String STARTED = "io.udfdispatch.container.started";
  private static final int ENDED_BY_SIGINT = 130;

  private final AtomicBoolean signalled = new AtomicBoolean();
  private final AtomicBoolean cancelled = new AtomicBoolean();
  private volatile @Nullable Framework running;

  private ServiceRun() {}

  /** Returns when every bundle has stopped. The wait has no limit, but Ctrl-C can end it. */
  public static void untilStopped(boolean verbose, Supplier<Platform> start)
      throws InterruptedException {
    ServiceLog log = ServiceLog.install(verbose);
    ServiceRun run = new ServiceRun();
    for (String name : List.of("TERM", "INT", "HUP")) {
      if (!Signals.trap(name, () -> run.onSignal(name))) {
        LOG.warn("SIG{} will not drain sessions, since the JVM keeps it. Leave out -Xrs.", name);
      }
    }
    try (Platform platform = start.get()) {
      BundleContext context = platform.bundleContext();
      log.started(context);
      run.awaitStop(context);
    }
    LOG.info("Stopped.");
  }

  private void awaitStop(BundleContext context) throws InterruptedException {
    Framework framework = context.getBundle(Constants.SYSTEM_BUNDLE_ID).adapt(Framework.class);
    running = framework;
    try {
      context.registerService(
          Condition.class,
          Condition.INSTANCE,
          FrameworkUtil.asDictionary(Map.of(Condition.CONDITION_ID, STARTED)));
    } catch (IllegalStateException e) {
      LOG.debug("A signal has stopped the framework already.", e);
    }
    framework.waitForStop(0);
  }

  private void onSignal(String name) {
    Framework framework = running;
    if (framework == null) {
      // There is nothing to drain yet, and the platform's exit hook ends a start that is stuck.
      System.exit(0);
    } else if (framework.getState() == Bundle.ACTIVE && !signalled.getAndSet(true)) {
      stop(framework, name);
    } else if (name.equals("INT")) {
      // Only a repeated SIGINT skips the drain: wrappers such as timeout send SIGTERM twice.
      cancelSessions(framework);
    }
  }

  private void cancelSessions(Framework framework) {
    if (cancelled.getAndSet(true)) {
      // The watchdog ends the workers, and the next run removes the files.
      Runtime.getRuntime().halt(ENDED_BY_SIGINT);
    }
    LOG.info("Cancelling the open sessions. Another SIGINT ends the container at once.");
    stopManager(framework);
  }

  private static void stop(Framework framework, String signal) {
    LOG.info("Stopping on SIG{}.", signal);
    try {
      framework.stop();
    } catch (BundleException e) {
      LOG.error("The framework cannot be stopped.", e);
    }
  }

  private static void stopManager(Framework framework) {
    try {
      BundleContext context = framework.getBundleContext();
      ServiceReference<?> manager =
          context == null ? null : context.getServiceReference(DispatcherManager.class);
      Bundle bundle = manager == null ? null : manager.getBundle();
      if (bundle != null) {
        bundle.stop();
      }
    } catch (BundleException | IllegalStateException e) {
      LOG.debug("The manager has stopped meanwhile.", e);
    }
  }
}

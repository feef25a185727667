package io.udfdispatch.installer;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import io.udfdispatch.support.Causes;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Collection;
import java.util.List;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.osgi.framework.ServiceRegistration;
import org.osgi.framework.hooks.resolver.ResolverHook;
import org.osgi.framework.hooks.resolver.ResolverHookFactory;
import org.osgi.framework.wiring.BundleCapability;
import org.osgi.framework.wiring.BundleRequirement;
import org.osgi.framework.wiring.BundleRevision;
import org.slf4j.Logger;

/**
 * Changes the bundles of a running framework, so that a bad jar never takes a working bundle away.
 * A successor is installed beside the old bundle, which is uninstalled only once the successor
 * works. {@link Bundle#update} would leave nothing to go back to.
 */
public final class Installer {
  private final BundleContext context;
  private final Logger log;

  public Installer(BundleContext context, Logger log) {
    this.context = context;
    this.log = log;
  }

  /** Resolves a bundle as if the leaving ones were gone. This runs no code, and stops nothing. */
  public void resolve(Bundle bundle, Collection<Bundle> leaving) throws UnusableJarException {
    Thread caller = Thread.currentThread();
    ResolverHookFactory hooks =
        triggers -> caller.equals(Thread.currentThread()) ? new HideBundles(leaving) : null;
    ServiceRegistration<?> hook = context.registerService(ResolverHookFactory.class, hooks, null);
    try {
      // A fragment's successor can attach only later, when its host is refreshed.
      boolean attachesLater = Bundles.isFragment(bundle) && !leaving.isEmpty();
      if (!Bundles.wiring(context).resolveBundles(List.of(bundle)) && !attachesLater) {
        throw new UnusableJarException(
            MissingRequirements.explain(Bundles.wiring(context), bundle, leaving)
                .orElse(
                    "it conflicts with how the running bundles are wired, or is a second singleton. Remove what it replaces, or restart the container."));
      }
    } finally {
      hook.unregister();
    }
  }

  /** Starts a resolved bundle. Interrupt the thread to end an activator that hangs. */
  public void start(Bundle bundle) throws UnusableJarException {
    if (context.getBundle(Constants.SYSTEM_BUNDLE_LOCATION).getState() == Bundle.STOPPING) {
      throw new IllegalStateException("The container is stopping.");
    }
    try {
      if (!Bundles.isFragment(bundle)) {
        Bundles.start(context, bundle);
      }
    } finally {
      // An interrupt that the activator has left set would make the framework's next call fail.
      Thread.interrupted();
    }
  }

  /** A dispatcher drains first. A bundle is stopped even if its activator throws. */
  public void stop(Bundle bundle) {
    try {
      if (!Bundles.isFragment(bundle)) {
        bundle.stop();
      }
    } catch (BundleException e) {
      log.warn("{} threw as it stopped: {}", Bundles.describe(bundle), Causes.root(e).toString());
    }
  }

  /**
   * Stops the old bundle, and starts its resolved successor with the old one's data files. One of
   * the two is uninstalled afterwards.
   *
   * @throws UnusableJarException if the successor has failed, and the old bundle was kept
   */
  public void replace(Bundle old, Bundle successor) throws UnusableJarException, BundleException {
    boolean wasDispatcher = Bundles.isDispatcher(old);
    stop(old);
    moveDataFiles(old, successor);
    try {
      start(successor);
      if (wasDispatcher && !Bundles.isWorkingDispatcher(context, successor)) {
        throw new UnusableJarException("its dispatcher does not come up.");
      }
    } catch (UnusableJarException e) {
      stop(successor);
      moveDataFiles(successor, old);
      successor.uninstall();
      restart(old);
      throw e;
    }
    old.uninstall();
  }

  private void restart(Bundle old) throws BundleException {
    try {
      start(old);
    } catch (UnusableJarException e) {
      log.error("{} cannot come back: {}", Bundles.describe(old), e.getMessage());
      old.uninstall();
    }
  }

  /** Neither bundle may be running. */
  public void moveDataFiles(Bundle from, Bundle to) {
    File source = from.getDataFile("");
    File target = to.getDataFile("");
    try {
      // A fragment has no folder.
      if (source != null && target != null) {
        Files.move(source.toPath(), target.toPath(), REPLACE_EXISTING);
      }
    } catch (IOException e) {
      log.warn("{} starts without its data files: {}", Bundles.describe(to), e.toString());
    }
  }

  /** Hides these bundles from the resolver, and also uninstalled ones that await a refresh. */
  private record HideBundles(Collection<Bundle> leaving) implements ResolverHook {
    @Override
    public void filterMatches(BundleRequirement need, Collection<BundleCapability> candidates) {
      candidates.removeIf(this::isHidden);
    }

    @Override
    public void filterSingletonCollisions(
        BundleCapability singleton, Collection<BundleCapability> rivals) {
      rivals.removeIf(rival -> isHidden(singleton) || isHidden(rival));
    }

    private boolean isHidden(BundleCapability capability) {
      Bundle provider = capability.getRevision().getBundle();
      return leaving.contains(provider) || provider.getState() == Bundle.UNINSTALLED;
    }

    @Override
    public void filterResolvable(Collection<BundleRevision> candidates) {}

    @Override
    public void end() {}
  }
}

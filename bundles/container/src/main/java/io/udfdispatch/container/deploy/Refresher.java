package io.udfdispatch.container.deploy;

import static io.udfdispatch.container.deploy.DeployFolder.LOG;
import static java.util.stream.Collectors.joining;

import io.udfdispatch.api.DispatcherManager;
import io.udfdispatch.container.Services;
import io.udfdispatch.installer.Bundles;
import io.udfdispatch.support.Deadline;
import io.udfdispatch.support.Words;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.wiring.FrameworkWiring;

/**
 * Moves bundles off the classes of one that was replaced or removed. That restarts them, and any
 * session may be theirs, so it waits until none is open. It restarts only deployed bundles.
 */
final class Refresher {
  private static final Duration REFRESH = Duration.ofMinutes(2);

  private final BundleContext context;
  private final Consumer<Bundle> stop;
  private final Set<Bundle> announced = new HashSet<>();

  /**
   * @param stop stops a bundle, which the caller starts again later. If the framework restarted it,
   *     a failure would have no clear message.
   */
  Refresher(BundleContext context, Consumer<Bundle> stop) {
    this.context = context;
    this.stop = stop;
  }

  /** Returns whether it has refreshed anything. */
  boolean refreshWhatIsSafe() {
    FrameworkWiring wiring = Bundles.wiring(context);
    Collection<Bundle> pending = wiring.getRemovalPendingBundles();
    announced.retainAll(pending);
    boolean refreshed = false;
    for (Bundle stale : pending) {
      if (!JarFiles.isDeployed(stale) || !wiring.getRemovalPendingBundles().contains(stale)) {
        continue;
      }
      Collection<Bundle> affected = wiring.getDependencyClosure(List.of(stale));
      List<Bundle> running =
          affected.stream().filter(bundle -> bundle.getState() == Bundle.ACTIVE).toList();
      if (!affected.stream().allMatch(JarFiles::isDeployed)) {
        announce(stale, affected, "the container restarts");
      } else if (!running.isEmpty() && hasSessions()) {
        announce(stale, affected, "no session is open");
      } else {
        running.forEach(stop);
        refresh(wiring, stale);
        refreshed = true;
      }
    }
    return refreshed;
  }

  private boolean hasSessions() {
    return Services.best(context, DispatcherManager.class)
        .filter(manager -> !manager.snapshot().sessions().isEmpty())
        .isPresent();
  }

  private void announce(Bundle stale, Collection<Bundle> affected, String until) {
    if (announced.add(stale)) {
      LOG.info(
          "The old classes of {} stay in use by {} until {}.",
          stale.getSymbolicName(),
          affected.stream()
              .filter(bundle -> bundle.getState() != Bundle.UNINSTALLED)
              .map(Bundles::describe)
              .collect(joining(", ")),
          until);
    }
  }

  private static void refresh(FrameworkWiring wiring, Bundle stale) {
    CompletableFuture<Boolean> done = new CompletableFuture<>();
    wiring.refreshBundles(List.of(stale), event -> done.complete(true));
    if (!Deadline.after(REFRESH).await(done)) {
      LOG.warn(
          "The refresh of {} has taken over {}.", stale.getSymbolicName(), Words.duration(REFRESH));
    }
  }
}

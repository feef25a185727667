package io.udfdispatch.container.deploy;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.ServiceRegistration;
import org.osgi.framework.hooks.resolver.ResolverHook;
import org.osgi.framework.hooks.resolver.ResolverHookFactory;
import org.osgi.framework.wiring.BundleCapability;
import org.osgi.framework.wiring.BundleRequirement;
import org.osgi.framework.wiring.BundleRevision;
import org.osgi.framework.wiring.FrameworkWiring;

/**
 * Finds out whether updates would resolve, before any running bundle is stopped for them. They are
 * installed beside those bundles for a moment, and resolved as if those were gone. None is started.
 */
final class Trial implements ResolverHook {
  private final Collection<Bundle> leaving;

  private Trial(Collection<Bundle> leaving) {
    this.leaving = leaving;
  }

  /** Returns the reasons against those that would not. They are tried together. */
  static Map<Bundle, String> objections(BundleContext context, Map<Bundle, StagedJar> updates)
      throws BundleException {
    Map<Bundle, String> objections = new LinkedHashMap<>();
    Map<Bundle, Bundle> standIns = new LinkedHashMap<>();
    List<Bundle> leaving = new ArrayList<>(updates.keySet());
    Thread thread = Thread.currentThread();
    ResolverHookFactory hooks =
        triggers -> thread.equals(Thread.currentThread()) ? new Trial(leaving) : null;
    ServiceRegistration<?> registration =
        context.registerService(ResolverHookFactory.class, hooks, null);
    try {
      for (Map.Entry<Bundle, StagedJar> update : updates.entrySet()) {
        try {
          standIns.put(update.getKey(), update.getValue().install(context));
        } catch (Refusal e) {
          objections.put(update.getKey(), String.valueOf(e.getMessage()));
          leaving.remove(update.getKey());
        }
      }
      FrameworkWiring wiring = Bundles.wiring(context);
      standIns.forEach(
          (running, standIn) -> {
            if (!wiring.resolveBundles(List.of(standIn)) && !Bundles.isFragment(standIn)) {
              objections.put(running, Needs.of(standIn, wiring, leaving));
            }
          });
    } finally {
      registration.unregister();
      for (Bundle standIn : standIns.values()) {
        standIn.uninstall();
      }
    }
    return objections;
  }

  @Override
  public void filterMatches(BundleRequirement need, Collection<BundleCapability> candidates) {
    candidates.removeIf(this::isLeaving);
  }

  @Override
  public void filterSingletonCollisions(
      BundleCapability singleton, Collection<BundleCapability> rivals) {
    rivals.removeIf(rival -> isLeaving(singleton) || isLeaving(rival));
  }

  private boolean isLeaving(BundleCapability capability) {
    return leaving.contains(capability.getRevision().getBundle());
  }

  @Override
  public void filterResolvable(Collection<BundleRevision> candidates) {}

  @Override
  public void end() {}
}

package io.udfdispatch.container.deploy;

import static io.udfdispatch.container.deploy.DeployFolder.LOG;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;

/**
 * The bundles that did not come from the folder. Only a dispatcher's may have a namesake there. One
 * of another version runs beside it. One of the same version, such as a rebuilt snapshot, would
 * never be chosen, so the built-in one rests for as long as that is deployed.
 */
final class BuiltIns {
  /** The framework exports its packages, so no bundle has this name. */
  private static final String API = "io.udfdispatch.api";

  private final BundleContext context;
  private final Set<Bundle> resting = new HashSet<>();

  BuiltIns(BundleContext context) {
    this.context = context;
  }

  boolean forbid(StagedJar jar) {
    return jar.symbolicName().equals(API)
        || namesakes(jar.symbolicName())
            .anyMatch(
                bundle -> bundle.getState() == Bundle.ACTIVE && !Bundles.isDispatcher(bundle));
  }

  private Stream<Bundle> namesakes(String symbolicName) {
    return Bundles.named(context, symbolicName).stream()
        .filter(bundle -> !StagedJar.isDeployed(bundle));
  }

  /** Stops those that these bundles replace, and starts those that they no longer do. */
  void makeWayFor(List<Bundle> deployed) throws BundleException {
    List<Bundle> replaced =
        deployed.stream()
            .flatMap(
                bundle ->
                    namesakes(bundle.getSymbolicName())
                        .filter(other -> other.getVersion().equals(bundle.getVersion()))
                        .filter(other -> Bundles.isWorkingDispatcher(context, bundle)))
            .toList();
    for (Bundle bundle : List.copyOf(resting)) {
      if (!replaced.contains(bundle)) {
        resting.remove(bundle);
        if (bundle.getState() != Bundle.UNINSTALLED) {
          bundle.start();
          LOG.info("The built-in {} serves again.", Bundles.describe(bundle));
        }
      }
    }
    for (Bundle bundle : replaced) {
      if (resting.add(bundle)) {
        bundle.stop();
        LOG.info("The built-in {} has made way for the deployed one.", Bundles.describe(bundle));
      }
    }
  }
}

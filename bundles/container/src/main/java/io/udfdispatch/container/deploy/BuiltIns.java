package io.udfdispatch.container.deploy;

import static io.udfdispatch.container.deploy.DeployFolder.LOG;

import io.udfdispatch.installer.BundleJar;
import io.udfdispatch.installer.Bundles;
import io.udfdispatch.installer.UnusableJarException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;

/**
 * The bundles that did not come from the folder. Only a dispatcher among them may share its name
 * with a deployed jar. Another version runs beside it. The same version, such as a rebuilt
 * snapshot, would never be chosen, so the built-in bundle is stopped for as long as that jar is
 * deployed.
 */
final class BuiltIns {
  /** The framework exports its packages, so no bundle has this name. */
  private static final String API = "io.udfdispatch.api";

  private final BundleContext context;
  private final Set<Bundle> stopped = new HashSet<>();

  BuiltIns(BundleContext context) {
    this.context = context;
  }

  void checkNotProtected(BundleJar jar) throws UnusableJarException {
    if (jar.symbolicName().equals(API)
        || named(jar.symbolicName())
            .anyMatch(
                bundle -> bundle.getState() == Bundle.ACTIVE && !Bundles.isDispatcher(bundle))) {
      throw new UnusableJarException(
          "the container has its own %s, and only a dispatcher's bundle can be swapped. Remove it."
              .formatted(jar.symbolicName()));
    }
  }

  private Stream<Bundle> named(String symbolicName) {
    return Bundles.named(context, symbolicName).stream()
        .filter(bundle -> !JarFiles.isDeployed(bundle));
  }

  /**
   * Stops the built-in bundles that these replace, and starts those that are no longer replaced.
   */
  void makeWayFor(List<Bundle> deployed) throws BundleException {
    List<Bundle> replaced =
        deployed.stream()
            .flatMap(
                bundle ->
                    named(bundle.getSymbolicName())
                        .filter(other -> other.getVersion().equals(bundle.getVersion()))
                        .filter(other -> Bundles.isWorkingDispatcher(context, bundle)))
            .toList();
    for (Bundle bundle : List.copyOf(stopped)) {
      if (!replaced.contains(bundle)) {
        stopped.remove(bundle);
        if (bundle.getState() != Bundle.UNINSTALLED) {
          bundle.start();
          LOG.info("The built-in {} serves again.", Bundles.describe(bundle));
        }
      }
    }
    for (Bundle bundle : replaced) {
      if (stopped.add(bundle)) {
        bundle.stop();
        LOG.info("The built-in {} has made way for the deployed one.", Bundles.describe(bundle));
      }
    }
  }
}

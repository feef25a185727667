package io.udfdispatch.console.swap;

import static java.util.stream.Collectors.joining;

import io.udfdispatch.api.FactoryInfo;
import io.udfdispatch.installer.BundleJar;
import io.udfdispatch.installer.Bundles;
import io.udfdispatch.installer.UnusableJarException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;

/**
 * What a jar would replace. "Old" means installed earlier: its version may be higher or lower.
 *
 * @param old the other versions of the jar's bundle
 * @param names the dispatchers that they offer
 * @param installed the jar's own version, if it is installed beside them already
 * @param isRemovable whether that version is, or will be, an upgrade that a swap has installed.
 *     Only such a version is uninstalled if the swap fails. Any other may be the one that is known
 *     to work.
 */
record Plan(
    BundleJar jar,
    List<Bundle> old,
    Set<String> names,
    Optional<Bundle> installed,
    boolean isRemovable) {
  private static final String LOCATION = "udf-swap:";

  /** Changes nothing. */
  static Plan of(BundleContext context, BundleJar jar, OutgoingBundles outgoing)
      throws UnusableJarException {
    List<Bundle> versions = Bundles.named(context, jar.symbolicName());
    if (versions.isEmpty()) {
      throw new UnusableJarException(
          "no version of %s is installed, so there is nothing to swap. Install it as you would any bundle."
              .formatted(jar.symbolicName()));
    }
    if (versions.stream().noneMatch(Bundles::isDispatcher)) {
      throw new UnusableJarException(
          "%s offers no dispatcher, and only a running dispatcher can be swapped. Update the bundle instead."
              .formatted(jar.symbolicName()));
    }
    List<Bundle> old = versions.stream().filter(each -> !jar.hasNameAndVersionOf(each)).toList();
    Optional<Bundle> installed =
        versions.stream().filter(jar::hasNameAndVersionOf).max(Bundle::compareTo);
    boolean resumes = installed.filter(each -> each.getLocation().startsWith(LOCATION)).isPresent();
    boolean wasOutgoing = installed.filter(outgoing::contains).isPresent();
    boolean goesBack =
        old.stream().anyMatch(each -> each.getVersion().compareTo(jar.version()) > 0);
    if (old.isEmpty() || (installed.isPresent() && !resumes && !goesBack && !wasOutgoing)) {
      throw new UnusableJarException(
          jar + " is installed already. Give the jar another Bundle-Version.");
    }
    Set<String> names = new TreeSet<>();
    old.forEach(bundle -> names.addAll(Bundles.dispatchers(bundle).keySet()));
    return new Plan(
        jar, old, names, installed, installed.isEmpty() || (resumes && !goesBack && !wasOutgoing));
  }

  /** Not the jar's path, since the same file may hold another version later. */
  String location() {
    return LOCATION + jar.symbolicName() + "/" + jar.version();
  }

  boolean isOld(FactoryInfo factory) {
    return names.contains(factory.name())
        && old.stream()
            .anyMatch(bundle -> bundle.getVersion().toString().equals(factory.version()));
  }

  String oldVersions() {
    return old.stream().map(bundle -> bundle.getVersion().toString()).collect(joining(" and "));
  }
}

package io.udfdispatch.container.deploy;

import io.udfdispatch.support.Manifests;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.osgi.framework.Bundle;
import org.osgi.framework.namespace.ExecutionEnvironmentNamespace;
import org.osgi.framework.namespace.PackageNamespace;
import org.osgi.framework.wiring.BundleRequirement;
import org.osgi.framework.wiring.BundleRevision;
import org.osgi.framework.wiring.FrameworkWiring;
import org.osgi.resource.Namespace;

/** Says in a sentence why a bundle does not resolve. The resolver's own account fills a page. */
final class Needs {
  private static final Pattern PACKAGE = Pattern.compile("\\(osgi\\.wiring\\.package=([^)]+)\\)");

  private Needs() {}

  /**
   * @param leaving bundles whose capabilities do not count
   */
  static String of(Bundle bundle, FrameworkWiring wiring, Collection<Bundle> leaving) {
    Optional<String> indirect = Optional.empty();
    for (BundleRequirement need :
        bundle.adapt(BundleRevision.class).getDeclaredRequirements(null)) {
      if (!isMandatory(need.getDirectives())) {
        continue;
      }
      List<Bundle> providers =
          wiring.findProviders(need).stream()
              .map(capability -> capability.getRevision().getBundle())
              .filter(provider -> !leaving.contains(provider))
              .toList();
      if (providers.isEmpty()) {
        return missing(need);
      }
      if (!providers.contains(bundle)
          && providers.stream().allMatch(provider -> provider.getState() == Bundle.INSTALLED)) {
        indirect = indirect.or(() -> Optional.of(Bundles.describe(providers.get(0))));
      }
    }
    return indirect
        .map(provider -> "it needs " + provider + ", which does not resolve. Mend that one.")
        .orElse(
            "it conflicts with how the running bundles are wired, or is a second singleton. Remove"
                + " what it replaces, or restart the container.");
  }

  private static boolean isMandatory(Map<String, String> directives) {
    return directives
            .getOrDefault(
                Namespace.REQUIREMENT_RESOLUTION_DIRECTIVE, Namespace.RESOLUTION_MANDATORY)
            .equals(Namespace.RESOLUTION_MANDATORY)
        && directives
            .getOrDefault(Namespace.REQUIREMENT_EFFECTIVE_DIRECTIVE, Namespace.EFFECTIVE_RESOLVE)
            .equals(Namespace.EFFECTIVE_RESOLVE);
  }

  private static String missing(BundleRequirement need) {
    String filter = need.getDirectives().getOrDefault(Namespace.REQUIREMENT_FILTER_DIRECTIVE, "");
    Matcher name = PACKAGE.matcher(filter);
    if (need.getNamespace().equals(PackageNamespace.PACKAGE_NAMESPACE) && name.find()) {
      return Manifests.missingPackage(name.group(1), filter) + " Deploy one that does.";
    }
    if (need.getNamespace().equals(ExecutionEnvironmentNamespace.EXECUTION_ENVIRONMENT_NAMESPACE)) {
      return "it needs %s, and this is Java %d. Build it for that, or set JAVA_HOME."
          .formatted(filter, Runtime.version().feature());
    }
    return "no bundle provides %s %s, which it needs. Deploy one that does."
        .formatted(need.getNamespace(), filter);
  }
}

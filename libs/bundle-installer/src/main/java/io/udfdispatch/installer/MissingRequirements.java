package io.udfdispatch.installer;

import static org.osgi.framework.Constants.EFFECTIVE_DIRECTIVE;
import static org.osgi.framework.Constants.EFFECTIVE_RESOLVE;
import static org.osgi.framework.Constants.FILTER_DIRECTIVE;
import static org.osgi.framework.Constants.RESOLUTION_DIRECTIVE;
import static org.osgi.framework.Constants.RESOLUTION_MANDATORY;

import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.osgi.framework.Bundle;
import org.osgi.framework.namespace.ExecutionEnvironmentNamespace;
import org.osgi.framework.wiring.BundleRequirement;
import org.osgi.framework.wiring.BundleRevision;
import org.osgi.framework.wiring.FrameworkWiring;

/** Says in a sentence why a bundle does not resolve. The resolver's own message fills a page. */
final class MissingRequirements {
  private static final Pattern PACKAGE = Pattern.compile("\\(osgi\\.wiring\\.package=([^)]+)\\)");
  private static final Pattern VERSIONS =
      Pattern.compile("\\(version>=([^)]+)\\)(?:\\(!\\(version>=([^)]+)\\))?");

  private MissingRequirements() {}

  /**
   * Empty if nothing is missing, which means that the bundle conflicts with others.
   *
   * @param leaving bundles whose capabilities do not count
   */
  static Optional<String> explain(
      FrameworkWiring wiring, Bundle bundle, Collection<Bundle> leaving) {
    return explain(wiring, bundle, leaving, new HashSet<>(Set.of(bundle)));
  }

  private static Optional<String> explain(
      FrameworkWiring wiring, Bundle bundle, Collection<Bundle> leaving, Set<Bundle> visited) {
    Optional<String> indirect = Optional.empty();
    for (BundleRequirement need :
        bundle.adapt(BundleRevision.class).getDeclaredRequirements(null)) {
      if (!isMandatory(need.getDirectives())) {
        continue;
      }
      List<Bundle> providers =
          wiring.findProviders(need).stream()
              .map(capability -> capability.getRevision().getBundle())
              .filter(each -> !leaving.contains(each) && each.getState() != Bundle.UNINSTALLED)
              .toList();
      if (providers.isEmpty()) {
        return Optional.of(describe(need));
      }
      Bundle provider = providers.get(0);
      if (indirect.isEmpty()
          && providers.stream().allMatch(each -> each.getState() == Bundle.INSTALLED)
          && visited.add(provider)) {
        String prefix = "it needs " + Bundles.describe(provider) + ", which does not resolve: ";
        indirect = explain(wiring, provider, leaving, visited).map(prefix::concat);
      }
    }
    return indirect;
  }

  private static boolean isMandatory(Map<String, String> directives) {
    return directives
            .getOrDefault(RESOLUTION_DIRECTIVE, RESOLUTION_MANDATORY)
            .equals(RESOLUTION_MANDATORY)
        && directives
            .getOrDefault(EFFECTIVE_DIRECTIVE, EFFECTIVE_RESOLVE)
            .equals(EFFECTIVE_RESOLVE);
  }

  private static String describe(BundleRequirement need) {
    String filter = need.getDirectives().getOrDefault(FILTER_DIRECTIVE, "");
    Matcher name = PACKAGE.matcher(filter);
    if (name.find()) {
      return "no bundle exports the package %s%s, which it needs. Add a bundle that does, or put the package inside this one."
          .formatted(name.group(1), versions(filter));
    }
    if (need.getNamespace().equals(ExecutionEnvironmentNamespace.EXECUTION_ENVIRONMENT_NAMESPACE)) {
      return "it needs %s, and this is Java %d. Build it for that, or set JAVA_HOME."
          .formatted(filter, Runtime.version().feature());
    }
    return "no bundle provides %s %s, which it needs. Add a bundle that does."
        .formatted(need.getNamespace(), filter);
  }

  private static String versions(String filter) {
    Matcher range = VERSIONS.matcher(filter);
    if (!range.find()) {
      return "";
    }
    String upperBound = range.group(2) == null ? "" : " and below " + range.group(2);
    return " in a version from " + range.group(1) + upperBound;
  }
}

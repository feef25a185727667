package io.udfdispatch.embedded;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.installer.BundleJar;
import io.udfdispatch.installer.Bundles;
import io.udfdispatch.installer.UnusableJarException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;

/**
 * The application's own bundles. Each comes up whole, or is refused with an {@link
 * IllegalArgumentException} that names the jar and the reason.
 */
final class GivenBundles {
  private final List<BundleJar> jars = new ArrayList<>();

  GivenBundles(List<Path> files) {
    for (Path file : files) {
      try {
        jars.add(BundleJar.read(file));
      } catch (UnusableJarException e) {
        throw refusal(file, e);
      }
    }
  }

  boolean isEmpty() {
    return jars.isEmpty();
  }

  /** Their Export-Package headers. */
  List<String> exports() {
    return jars.stream().map(BundleJar::exports).toList();
  }

  /**
   * Call once the carried bundles have started. All are installed before any is started or checked,
   * so their order does not matter.
   */
  void start(BundleContext context) throws Exception {
    Map<BundleJar, Bundle> bundles = new LinkedHashMap<>();
    forEachJar(jar -> uninstallCarried(context, jar));
    forEachJar(jar -> bundles.put(jar, jar.install(context, "given:" + jar.file().toRealPath())));
    forEachJar(jar -> Bundles.start(context, requireNonNull(bundles.get(jar))));
    forEachJar(jar -> Components.check(context, requireNonNull(bundles.get(jar))));
  }

  private static void uninstallCarried(BundleContext context, BundleJar jar)
      throws UnusableJarException, BundleException {
    for (Bundle carried : Bundles.named(context, jar.symbolicName())) {
      if (carried.getHeaders().get(Constants.EXPORT_PACKAGE) != null) {
        throw new UnusableJarException(
            "the platform has its own " + jar.symbolicName() + ". Leave the jar out.");
      }
      carried.uninstall();
    }
  }

  private interface Step {
    void apply(BundleJar jar) throws Exception;
  }

  private void forEachJar(Step step) throws Exception {
    for (BundleJar jar : jars) {
      try {
        step.apply(jar);
      } catch (UnusableJarException e) {
        throw refusal(jar.file(), e);
      }
    }
  }

  private static IllegalArgumentException refusal(Path file, UnusableJarException reason) {
    return new IllegalArgumentException(
        "Cannot use the bundle " + file + ": " + reason.getMessage());
  }
}

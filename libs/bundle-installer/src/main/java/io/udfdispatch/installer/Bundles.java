package io.udfdispatch.installer;

import static java.util.Objects.requireNonNullElse;

import io.udfdispatch.spi.DispatcherFactory;
import io.udfdispatch.support.Causes;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.osgi.framework.ServiceReference;
import org.osgi.framework.wiring.FrameworkWiring;

/** Starts installed bundles, and answers questions about them. */
public final class Bundles {
  private Bundles() {}

  /** Starts a bundle, or attaches it to its host if it is a fragment. */
  public static void start(BundleContext context, Bundle bundle) throws UnusableJarException {
    if (isFragment(bundle)) {
      if (!wiring(context).resolveBundles(List.of(bundle))) {
        throw new UnusableJarException(
            "it is a fragment, and did not attach to %s. Add that bundle, and any whose packages the fragment needs. If they run already, restart."
                .formatted(bundle.getHeaders().get(Constants.FRAGMENT_HOST)));
      }
      return;
    }
    try {
      bundle.start();
    } catch (BundleException e) {
      throw new UnusableJarException(
          e.getType() == BundleException.ACTIVATOR_ERROR
              ? "its activator threw " + Causes.root(e).toString().replaceFirst("\\.?$", ".")
              : MissingRequirements.explain(wiring(context), bundle, Set.of())
                  .orElse("it does not start. " + e.getMessage()));
    }
  }

  public static String describe(Bundle bundle) {
    return bundle.getSymbolicName() + " " + bundle.getVersion();
  }

  /** The installed versions of a bundle, in the order of their installation. */
  public static List<Bundle> named(BundleContext context, String symbolicName) {
    return Stream.of(context.getBundles())
        .filter(bundle -> symbolicName.equals(bundle.getSymbolicName()))
        .sorted()
        .toList();
  }

  public static List<ServiceReference<?>> services(Bundle bundle) {
    ServiceReference<?>[] services =
        bundle.getState() == Bundle.UNINSTALLED ? null : bundle.getRegisteredServices();
    return List.of(requireNonNullElse(services, new ServiceReference<?>[0]));
  }

  /** Its dispatcher factories, by name. A stopped bundle has none. */
  public static Map<String, ServiceReference<?>> dispatchers(Bundle bundle) {
    Map<String, ServiceReference<?>> factories = new TreeMap<>();
    for (ServiceReference<?> service : services(bundle)) {
      if (List.of((String[]) service.getProperty(Constants.OBJECTCLASS))
              .contains(DispatcherFactory.class.getName())
          && service.getProperty(DispatcherFactory.NAME) instanceof String name) {
        factories.put(name, service);
      }
    }
    return factories;
  }

  public static boolean isDispatcher(Bundle bundle) {
    return !dispatchers(bundle).isEmpty();
  }

  public static boolean isWorkingDispatcher(BundleContext context, Bundle bundle) {
    return isDispatcher(bundle)
        && dispatchers(bundle).values().stream().allMatch(factory -> activate(context, factory));
  }

  /**
   * Gets a service once, and returns whether that worked. A component is activated only on demand,
   * and its service stays registered even if the activation fails.
   */
  public static boolean activate(BundleContext context, ServiceReference<?> service) {
    try {
      return context.getService(service) != null;
    } finally {
      context.ungetService(service);
    }
  }

  static boolean isFragment(Bundle bundle) {
    return bundle.getHeaders("").get(Constants.FRAGMENT_HOST) != null;
  }

  public static FrameworkWiring wiring(BundleContext context) {
    return context.getBundle(Constants.SYSTEM_BUNDLE_LOCATION).adapt(FrameworkWiring.class);
  }
}

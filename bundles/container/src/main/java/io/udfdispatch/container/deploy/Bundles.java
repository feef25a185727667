package io.udfdispatch.container.deploy;

import io.udfdispatch.spi.DispatcherFactory;
import io.udfdispatch.support.Causes;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.osgi.framework.ServiceReference;
import org.osgi.framework.wiring.FrameworkWiring;

/** Small things to ask of bundles. */
final class Bundles {
  private Bundles() {}

  static String describe(Bundle bundle) {
    return bundle.getSymbolicName() + " " + bundle.getVersion();
  }

  /** False while it is stopped. */
  static boolean isDispatcher(Bundle bundle) {
    return !factories(bundle).isEmpty();
  }

  /** A component's service stays registered even if the component cannot be activated. */
  static boolean isWorkingDispatcher(BundleContext context, Bundle bundle) {
    List<ServiceReference<?>> factories = factories(bundle);
    return !factories.isEmpty() && factories.stream().allMatch(factory -> canGet(context, factory));
  }

  private static boolean canGet(BundleContext context, ServiceReference<?> service) {
    try {
      return context.getService(service) != null;
    } finally {
      context.ungetService(service);
    }
  }

  private static List<ServiceReference<?>> factories(Bundle bundle) {
    ServiceReference<?>[] services =
        bundle.getState() == Bundle.UNINSTALLED ? null : bundle.getRegisteredServices();
    return Stream.of(Objects.requireNonNullElse(services, new ServiceReference<?>[0]))
        .filter(
            service ->
                List.of((String[]) service.getProperty(Constants.OBJECTCLASS))
                    .contains(DispatcherFactory.class.getName()))
        .toList();
  }

  static boolean isFragment(Bundle bundle) {
    return bundle.getHeaders("").get(Constants.FRAGMENT_HOST) != null;
  }

  static List<Bundle> named(BundleContext context, String symbolicName) {
    return Stream.of(context.getBundles())
        .filter(bundle -> symbolicName.equals(bundle.getSymbolicName()))
        .toList();
  }

  static Bundle system(BundleContext context) {
    return context.getBundle(Constants.SYSTEM_BUNDLE_ID);
  }

  static FrameworkWiring wiring(BundleContext context) {
    return system(context).adapt(FrameworkWiring.class);
  }

  /** A bundle is stopped even if its activator throws. */
  static void stop(Bundle bundle) {
    try {
      if (!isFragment(bundle)) {
        bundle.stop();
      }
    } catch (BundleException e) {
      DeployFolder.LOG.warn(
          "{} threw as it stopped: {}", describe(bundle), Causes.root(e).toString());
    }
  }
}

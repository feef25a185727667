package io.udfdispatch.console.swap;

import java.util.List;
import java.util.Map;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.ServiceRegistration;

/**
 * Tells the manager which bundles a swap is replacing, by registering each as a service. The
 * manager then gives new sessions to another version, even if that is lower.
 */
final class OutgoingBundles {
  private static final Map<String, Object> PROPERTIES = Map.of("io.udfdispatch.outgoing", true);

  private final BundleContext context;
  private List<ServiceRegistration<Bundle>> registrations = List.of();

  OutgoingBundles(BundleContext context) {
    this.context = context;
  }

  /** Holds until the next call, or until the console stops. */
  void set(List<Bundle> bundles) {
    List<ServiceRegistration<Bundle>> earlier = registrations;
    try {
      registrations = bundles.stream().map(this::register).toList();
      earlier.forEach(ServiceRegistration::unregister);
    } catch (IllegalStateException e) {
      // The console has stopped, and the framework has unregistered its services.
    }
  }

  private ServiceRegistration<Bundle> register(Bundle bundle) {
    return context.registerService(Bundle.class, bundle, FrameworkUtil.asDictionary(PROPERTIES));
  }
}

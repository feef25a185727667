package io.udfdispatch.console.swap;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.ServiceRegistration;

/**
 * Tells the manager which bundles a swap is replacing, by registering each as a service. The
 * manager then gives new sessions to another version, even if that is lower. Used by one swap at a
 * time.
 */
final class OutgoingBundles {
  private static final Map<String, Object> PROPERTIES = Map.of("io.udfdispatch.outgoing", true);

  private final BundleContext context;
  private final Map<Bundle, ServiceRegistration<Bundle>> marks = new HashMap<>();

  OutgoingBundles(BundleContext context) {
    this.context = context;
  }

  boolean contains(Bundle bundle) {
    return marks.containsKey(bundle);
  }

  /** A mark holds until it is removed, or until the console stops. */
  void add(List<Bundle> bundles) {
    for (Bundle bundle : bundles) {
      marks.computeIfAbsent(
          bundle,
          each ->
              context.registerService(Bundle.class, each, FrameworkUtil.asDictionary(PROPERTIES)));
    }
  }

  void remove(List<Bundle> bundles) {
    try {
      bundles.stream()
          .flatMap(each -> Stream.ofNullable(marks.remove(each)))
          .forEach(ServiceRegistration::unregister);
    } catch (IllegalStateException e) {
      // The console has stopped, and the framework has unregistered its services.
    }
  }
}

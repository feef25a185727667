package io.udfdispatch.container;

import io.udfdispatch.spi.Configurable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;
import org.osgi.framework.InvalidSyntaxException;
import org.osgi.framework.ServiceReference;

/** Looks up services for one use. None of them is made on demand, so none needs to be held. */
public final class Services {
  private Services() {}

  public static <T> Optional<T> best(BundleContext context, Class<T> type) {
    return all(context, type, null).stream().findFirst();
  }

  /** The best ranked first. */
  public static <T> List<T> all(BundleContext context, Class<T> type, @Nullable String filter) {
    List<ServiceReference<T>> references;
    try {
      references = new ArrayList<>(context.getServiceReferences(type, filter));
    } catch (InvalidSyntaxException e) {
      throw new IllegalArgumentException(e);
    }
    references.sort(Comparator.reverseOrder());
    List<T> services = new ArrayList<>();
    for (ServiceReference<T> reference : references) {
      T service = context.getService(reference);
      if (service != null) {
        services.add(service);
        context.ungetService(reference);
      }
    }
    return services;
  }

  /** The platform's settings that are in force, by name. */
  public static Map<String, String> settings(BundleContext context) {
    Map<String, String> values = new TreeMap<>();
    all(context, Configurable.class, null).forEach(owner -> values.putAll(owner.values()));
    return values;
  }
}

package io.udfdispatch.embedded;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.installer.Bundles;
import io.udfdispatch.installer.UnusableJarException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.InvalidSyntaxException;
import org.osgi.framework.ServiceReference;

/**
 * Asks Declarative Services whether a bundle's components have come up. This needs reflection,
 * because its packages are not on the application's class path.
 */
final class Components {
  private static final String RUNTIME =
      "org.osgi.service.component.runtime.ServiceComponentRuntime";

  /** The state {@code ComponentConfigurationDTO.UNSATISFIED_CONFIGURATION}. */
  private static final Integer UNCONFIGURED = 1;

  private Components() {}

  /** Throws for the first component that has failed, or that waits for something. */
  static void check(BundleContext context, Bundle bundle)
      throws UnusableJarException, ReflectiveOperationException, InvalidSyntaxException {
    Bundles.services(bundle).forEach(service -> Bundles.activate(context, service));
    // Among all references, since the application may have a class of its own by that name.
    ServiceReference<?> reference = context.getAllServiceReferences(RUNTIME, null)[0];
    Object runtime = context.getService(reference);
    Class<?> type = reference.getBundle().loadClass(RUNTIME);
    Object descriptions =
        type.getMethod("getComponentDescriptionDTOs", Bundle[].class)
            .invoke(runtime, (Object) new Bundle[] {bundle});
    for (Object description : (Collection<?>) descriptions) {
      Object instances =
          type.getMethod("getComponentConfigurationDTOs", description.getClass())
              .invoke(runtime, description);
      check(bundle, description, (Collection<?>) instances);
    }
  }

  private static void check(Bundle bundle, Object description, Collection<?> instances)
      throws UnusableJarException, ReflectiveOperationException {
    String subject = "its component " + field(description, "name");
    try {
      // Declarative Services only logs a class that it cannot load.
      bundle.loadClass(field(description, "implementationClass").toString());
    } catch (ClassNotFoundException | LinkageError e) {
      throw new UnusableJarException(subject + " cannot be loaded: " + e);
    }
    List<String> needs = new ArrayList<>();
    // A component that its bundle leaves disabled waits for nothing.
    boolean configured =
        !field(description, "configurationPolicy").equals("require")
            || field(description, "defaultEnabled").equals(false);
    for (Object instance : instances) {
      if (instance.getClass().getField("failure").get(instance) instanceof String trace) {
        throw new UnusableJarException(subject + " failed to activate: " + rootMessage(trace));
      }
      configured |= !field(instance, "state").equals(UNCONFIGURED);
      for (Object unsatisfied : (Object[]) field(instance, "unsatisfiedReferences")) {
        needs.add("the service " + serviceOf(description, field(unsatisfied, "name")));
      }
    }
    if (!configured) {
      needs.add("the configuration " + ((String[]) field(description, "configurationPid"))[0]);
    }
    if (!needs.isEmpty()) {
      throw new UnusableJarException(
          subject + " needs " + String.join(" and ", needs) + ", which nothing here provides.");
    }
  }

  private static Object serviceOf(Object description, Object referenceName)
      throws ReflectiveOperationException {
    for (Object reference : (Object[]) field(description, "references")) {
      if (field(reference, "name").equals(referenceName)) {
        return field(reference, "interfaceName");
      }
    }
    return referenceName;
  }

  /** The message of a printed stack trace's last cause, which may have several lines. */
  private static String rootMessage(String trace) {
    String[] causes = trace.split("\\RCaused by: ", -1);
    return causes[causes.length - 1]
        .lines()
        .takeWhile(line -> !line.startsWith("\t"))
        .collect(Collectors.joining("\n"))
        .replaceFirst("^[\\w.$]+: ", "");
  }

  private static Object field(Object dto, String name) throws ReflectiveOperationException {
    return requireNonNull(dto.getClass().getField(name).get(dto));
  }
}

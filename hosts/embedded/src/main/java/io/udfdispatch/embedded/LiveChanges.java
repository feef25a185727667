package io.udfdispatch.embedded;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.spi.Configurable;
import io.udfdispatch.support.settings.SettingChange;
import io.udfdispatch.support.settings.StoredSettings;
import io.udfdispatch.support.shell.RefusedException;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.InvalidSyntaxException;
import org.osgi.framework.ServiceReference;

/** Changes settings through Config Admin, which is installed only once that is needed. */
final class LiveChanges {
  private final BundleContext context;

  LiveChanges(BundleContext context) {
    this.context = context;
  }

  /** One at a time, since each reads and writes all the settings of its component. */
  synchronized void set(String name, String value) {
    try {
      var unused =
          new SettingChange(this::owners, "")
              .apply(name, value, pid -> StoredSettings.put(admin(), pid, name, value));
    } catch (RefusedException refusal) {
      throw new IllegalArgumentException(refusal.getMessage());
    }
  }

  private List<Configurable> owners() {
    try {
      return context.getServiceReferences(Configurable.class, null).stream()
          .map(context::getService)
          .filter(Objects::nonNull)
          .toList();
    } catch (InvalidSyntaxException impossible) {
      throw new IllegalStateException(impossible);
    }
  }

  private Object admin() {
    try {
      if (context.getAllServiceReferences(StoredSettings.SERVICE, null) == null) {
        CarriedBundles.startConfigAdmin(context);
      }
      ServiceReference<?>[] found = context.getAllServiceReferences(StoredSettings.SERVICE, null);
      return context.getService(requireNonNull(found)[0]);
    } catch (IOException | BundleException | InvalidSyntaxException failure) {
      throw new IllegalStateException("Config Admin could not be started.", failure);
    }
  }
}

package io.udfdispatch.support.settings;

import io.udfdispatch.support.shell.RefusedException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Dictionary;
import java.util.Hashtable;

/** Calls Config Admin by reflection, since its package may be wired late, or not to this code. */
public final class StoredSettings {
  public static final String SERVICE = "org.osgi.service.cm.ConfigurationAdmin";

  private StoredSettings() {}

  /** Keeps the PID's other keys. The first argument is the service. */
  @SuppressWarnings({"unchecked", "JdkObsolete"}) // Config Admin's own types.
  public static void put(Object admin, String pid, String name, String value) {
    try {
      Class<?> type = Class.forName(SERVICE, false, admin.getClass().getClassLoader());
      Method get = type.getMethod("getConfiguration", String.class, String.class);
      // Without the "?", a new configuration would be bound to this bundle, and reach no other.
      Object configuration = get.invoke(admin, pid, "?");
      Object stored = get.getReturnType().getMethod("getProperties").invoke(configuration);
      Dictionary<String, Object> properties =
          stored == null ? new Hashtable<>() : (Dictionary<String, Object>) stored;
      // A key in another case would keep its spelling.
      properties.remove(name);
      properties.put(name, value);
      get.getReturnType().getMethod("update", Dictionary.class).invoke(configuration, properties);
    } catch (ReflectiveOperationException e) {
      Throwable cause = e instanceof InvocationTargetException ? e.getCause() : e;
      throw new RefusedException("Config Admin could not store " + name + ": " + cause);
    }
  }
}

package io.udfdispatch.worker.cleanup;

import io.udfdispatch.worker.load.PayloadClassLoader;
import java.security.Provider;
import java.security.Security;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;

/**
 * Takes a function's objects out of the JDK's registries. They would keep its classes in memory,
 * and their names would be taken when the next session registers its own.
 *
 * <p>A registry is slow to load, so only those are searched that the function's classes refer to.
 */
final class Registrations {
  private Registrations() {}

  static void removeAll(PayloadClassLoader loader) {
    if (loader.uses("java.sql.DriverManager")) {
      loader.deregisterJdbcDrivers();
    }
    if (loader.uses("java.security.Security")) {
      removeSecurityProviders(loader);
    }
    if (loader.uses("javax.management.MBeanServer")) {
      ManagementBeans.remove(loader);
    }
  }

  private static void removeSecurityProviders(ClassLoader loader) {
    for (Provider provider : Security.getProviders()) {
      if (provider.getClass().getClassLoader() == loader) {
        Security.removeProvider(provider.getName());
      }
    }
  }

  /** A class of its own, since a small Java runtime may lack the module java.management. */
  private static final class ManagementBeans {
    static void remove(ClassLoader loader) {
      for (MBeanServer server : MBeanServerFactory.findMBeanServer(null)) {
        for (ObjectName name : server.queryNames(null, null)) {
          try {
            if (server.getClassLoaderFor(name) == loader) {
              server.unregisterMBean(name);
            }
          } catch (JMException e) {
            // Another function has removed its bean meanwhile, or this bean refuses to go.
          }
        }
      }
    }
  }
}

package io.udfdispatch.worker.load;

import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Collections;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;

/**
 * Deregisters a function's JDBC drivers. DriverManager shows a driver only to classes that can load
 * it, so each {@link PayloadClassLoader} defines a copy of this class, and runs that.
 */
public final class JdbcDrivers implements Runnable {
  /**
   * Registers the drivers that a jar declares. DriverManager looks for them only once in a JVM's
   * life, so only the first session would get them.
   */
  static void register(ClassLoader loader) {
    try {
      // A driver registers itself when its class is initialized.
      ServiceLoader.load(Driver.class, loader).forEach(driver -> {});
    } catch (ServiceConfigurationError | LinkageError e) {
      // DriverManager ignores these too. The function may not need that driver.
    }
  }

  @Override
  public void run() {
    // Listing can initialize our copy of another session's driver, which only a second list shows.
    DriverManager.getDrivers();
    for (Driver driver : Collections.list(DriverManager.getDrivers())) {
      if (driver.getClass().getClassLoader() == getClass().getClassLoader()) {
        try {
          DriverManager.deregisterDriver(driver);
        } catch (SQLException e) {
          throw new IllegalStateException("A JDBC driver cannot be deregistered", e);
        }
      }
    }
  }
}

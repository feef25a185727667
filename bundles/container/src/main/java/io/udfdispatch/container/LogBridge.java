package io.udfdispatch.container;

import org.osgi.framework.BundleContext;
import org.osgi.service.log.LogEntry;
import org.osgi.service.log.LogListener;
import org.osgi.service.log.LogReaderService;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Passes on to SLF4J what goes to the OSGi Log Service: the framework's errors, and those of
 * Declarative Services, Config Admin and applications.
 */
final class LogBridge implements LogListener {
  private LogBridge() {}

  /** The Log Service drops the listener when this bundle stops and gives the service back. */
  static void install(BundleContext context) {
    context
        .getService(context.getServiceReference(LogReaderService.class))
        .addLogListener(new LogBridge());
  }

  @Override
  public void logged(LogEntry entry) {
    Logger log =
        LoggerFactory.getLogger(
            entry.getBundle() == null
                ? entry.getLoggerName()
                : String.valueOf(entry.getBundle().getSymbolicName()));
    // Each bundle's and service's every change of state is logged as news, under these names.
    boolean routine = entry.getLoggerName().startsWith("Events.");
    String message = entry.getMessage();
    switch (entry.getLogLevel()) {
      case ERROR -> log.error(message, entry.getException());
      case WARN -> log.warn(message, entry.getException());
      case AUDIT, INFO -> {
        if (!routine) {
          log.info(message, entry.getException());
        }
      }
      case DEBUG, TRACE -> log.debug(message, entry.getException());
    }
  }
}

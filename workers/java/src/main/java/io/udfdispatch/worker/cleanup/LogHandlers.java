package io.udfdispatch.worker.cleanup;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.logging.Handler;
import java.util.logging.LogManager;
import java.util.logging.Logger;

/**
 * The handlers of java.util.logging at one moment. A handler that a function has added would go on
 * writing the log entries of later functions to the first one's file.
 */
final class LogHandlers {
  private final Set<Handler> known = Collections.newSetFromMap(new IdentityHashMap<>());

  private LogHandlers() {}

  static LogHandlers save() {
    LogHandlers saved = new LogHandlers();
    loggers().forEach(logger -> saved.known.addAll(List.of(logger.getHandlers())));
    return saved;
  }

  /** Removes the handlers that were added since, and returns them for the caller to close. */
  List<Handler> removeNewer() {
    List<Handler> removed = new ArrayList<>();
    for (Logger logger : loggers()) {
      for (Handler handler : logger.getHandlers()) {
        if (!known.contains(handler)) {
          logger.removeHandler(handler);
          removed.add(handler);
        }
      }
    }
    return removed;
  }

  private static List<Logger> loggers() {
    LogManager logs = LogManager.getLogManager();
    return Collections.list(logs.getLoggerNames()).stream()
        .map(logs::getLogger)
        .filter(Objects::nonNull)
        .toList();
  }
}

package io.udfdispatch.worker.cleanup;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.WeakHashMap;
import java.util.logging.ConsoleHandler;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The handlers of java.util.logging at one moment. A handler that a function has added would go on
 * writing the log entries of later functions to the first one's file, and one that it has removed
 * would write them nowhere.
 */
final class LogHandlers {
  /** With the level, since LogManager.reset() clears that too. */
  private record Saved(List<Handler> handlers, @Nullable Level level) {}

  /**
   * What {@link #restore} found.
   *
   * @param added the handlers that it took away, for the caller to close
   * @param mayBeClosed whether it put back a handler that is useless if a function has closed it
   */
  record Changes(List<Handler> added, boolean mayBeClosed) {
    static final Changes NONE = new Changes(List.of(), false);
  }

  private final Map<Logger, Saved> saved = new WeakHashMap<>();

  LogHandlers() {
    for (Logger logger : loggers()) {
      saved.put(logger, new Saved(List.of(logger.getHandlers()), logger.getLevel()));
    }
  }

  Changes restore() {
    List<Handler> added = new ArrayList<>();
    boolean mayBeClosed = false;
    for (Logger logger : loggers()) {
      Saved before = saved.getOrDefault(logger, new Saved(List.of(), logger.getLevel()));
      List<Handler> now = List.of(logger.getHandlers());
      for (Handler handler : without(now, before.handlers())) {
        logger.removeHandler(handler);
        added.add(handler);
      }
      for (Handler handler : without(before.handlers(), now)) {
        logger.addHandler(handler);
        // Closing a ConsoleHandler only flushes it.
        mayBeClosed |= handler.getClass() != ConsoleHandler.class;
      }
      if (!Objects.equals(logger.getLevel(), before.level())) {
        logger.setLevel(before.level());
      }
    }
    // A function may have given one of the saved handlers to a further logger.
    saved.values().forEach(before -> added.removeAll(before.handlers()));
    return new Changes(added, mayBeClosed);
  }

  private static List<Handler> without(List<Handler> handlers, List<Handler> others) {
    return handlers.stream().filter(handler -> !others.contains(handler)).toList();
  }

  private static List<Logger> loggers() {
    LogManager logs = LogManager.getLogManager();
    return Collections.list(logs.getLoggerNames()).stream()
        .map(logs::getLogger)
        .filter(Objects::nonNull)
        .toList();
  }
}

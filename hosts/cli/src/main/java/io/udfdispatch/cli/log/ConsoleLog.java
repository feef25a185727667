package io.udfdispatch.cli.log;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.ILoggerFactory;
import org.slf4j.IMarkerFactory;
import org.slf4j.Marker;
import org.slf4j.event.Level;
import org.slf4j.helpers.BasicMarkerFactory;
import org.slf4j.helpers.LegacyAbstractLogger;
import org.slf4j.helpers.MessageFormatter;
import org.slf4j.helpers.NOPMDCAdapter;
import org.slf4j.spi.MDCAdapter;
import org.slf4j.spi.SLF4JServiceProvider;

/**
 * The log, as a person at a terminal wants it: what workers print, and warnings, on stderr. The
 * container has a {@link ServiceLog} instead.
 */
public final class ConsoleLog implements SLF4JServiceProvider {
  /** Its arguments are a worker's id, its scope and one line that it printed. */
  private static final String WORKER_OUTPUT = "io.udfdispatch.worker.output";

  /** Its arguments are the command's role and one line that it printed. */
  private static final String ENVIRONMENT_OUTPUT = "io.udfdispatch.environment.output";

  /** What it logs, the platform throws as well. */
  private static final String REFUSED_SETTINGS = "io.udfdispatch.settings";

  private static final int REMEMBERED_LINES = 200;
  private static final Deque<String> SHOWN = new ArrayDeque<>();
  private static volatile boolean warningsSilenced;

  /** The lines of a worker's output that have not been on the screen lately. */
  public static String withoutShownLines(String output) {
    synchronized (SHOWN) {
      return output.lines().filter(line -> !SHOWN.contains(line)).collect(Collectors.joining("\n"));
    }
  }

  /** Ctrl-C reaches the workers too, and their end is then no news. */
  public static void silenceWarnings() {
    warningsSilenced = true;
  }

  private static void show(String line) {
    synchronized (SHOWN) {
      if (SHOWN.size() == REMEMBERED_LINES) {
        SHOWN.removeFirst();
      }
      SHOWN.addLast(line);
    }
    ProgressBar.above(() -> System.err.println(line));
  }

  @Override
  public ILoggerFactory getLoggerFactory() {
    return name -> ServiceLog.logger(name).orElseGet(() -> new ConsoleLogger(name));
  }

  @Override
  public IMarkerFactory getMarkerFactory() {
    return new BasicMarkerFactory();
  }

  @Override
  public MDCAdapter getMDCAdapter() {
    return new NOPMDCAdapter();
  }

  @Override
  public String getRequestedApiVersion() {
    return "2.0.99";
  }

  @Override
  public void initialize() {}

  private static final class ConsoleLogger extends LegacyAbstractLogger {
    private static final long serialVersionUID = 1;

    ConsoleLogger(String name) {
      this.name = name;
    }

    @Override
    protected void handleNormalizedLoggingCall(
        Level level,
        @Nullable Marker marker,
        String pattern,
        Object @Nullable [] arguments,
        @Nullable Throwable cause) {
      if (level == Level.INFO && arguments != null && arguments.length > 0) {
        show(String.valueOf(arguments[arguments.length - 1]));
      } else {
        show(
            "udf: warning: "
                + MessageFormatter.basicArrayFormat(pattern, arguments)
                + (cause == null ? "" : " (" + cause + ")"));
      }
    }

    @Override
    public boolean isTraceEnabled() {
      return false;
    }

    @Override
    public boolean isDebugEnabled() {
      return false;
    }

    @Override
    public boolean isInfoEnabled() {
      return name.equals(WORKER_OUTPUT) || name.equals(ENVIRONMENT_OUTPUT);
    }

    @Override
    public boolean isWarnEnabled() {
      return !warningsSilenced;
    }

    @Override
    public boolean isErrorEnabled() {
      return !warningsSilenced && !name.equals(REFUSED_SETTINGS);
    }

    @Override
    protected @Nullable String getFullyQualifiedCallerName() {
      return null;
    }
  }
}

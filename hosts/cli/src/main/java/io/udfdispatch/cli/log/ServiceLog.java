package io.udfdispatch.cli.log;

import java.io.PrintStream;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.logging.Handler;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.SimpleFormatter;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.Marker;
import org.slf4j.event.Level;
import org.slf4j.helpers.LegacyAbstractLogger;
import org.slf4j.helpers.MessageFormatter;

/** The log, as a service's: every entry on stderr, with its time, level and source. */
public final class ServiceLog {
  private static final int MOST_HELD = 1000;

  /** What these say as news is their own housekeeping. */
  private static final List<String> CHATTY =
      List.of(
          "org.apache.felix.",
          "org.apache.arrow.",
          "org.apache.spark.",
          "io.grpc.",
          "io.netty.",
          "io.udfdispatch.shaded.",
          "io.micrometer.");

  private static volatile @Nullable ServiceLog current;

  /** Gogo replaces System.err with a stream that follows a command into its pipe. */
  private final PrintStream stderr = System.err;

  private final boolean verbose;
  private volatile @Nullable Consumer<String> printer;
  private @Nullable List<String> held = new ArrayList<>();

  private ServiceLog(boolean verbose) {
    this.verbose = verbose;
  }

  /** Entries are held back until {@link #release}, so a start that is refused has one message. */
  public static void begin(boolean verbose) {
    ServiceLog log = new ServiceLog(verbose);
    current = log;
    if (verbose) {
      log.flush();
    }
    LogManager.getLogManager().reset();
    java.util.logging.Logger.getLogger("").addHandler(new JdkHandler());
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, failure) ->
            LoggerFactory.getLogger("io.udfdispatch.container")
                .error("The thread {} has died.", thread.getName(), failure));
  }

  /** Empty unless the command is a service. */
  public static Optional<Logger> logger(String name) {
    return Optional.ofNullable(current).map(log -> new Source(log, name));
  }

  public static void release() {
    Optional.ofNullable(current).ifPresent(ServiceLog::flush);
  }

  /** With null, entries go to stderr again. */
  static void printThrough(@Nullable Consumer<String> printer) {
    Optional.ofNullable(current).ifPresent(log -> log.printer = printer);
  }

  private synchronized void flush() {
    if (held != null) {
      held.forEach(stderr::println);
      held = null;
    }
  }

  private void print(String entry) {
    synchronized (this) {
      if (held != null && held.size() < MOST_HELD) {
        held.add(entry);
        return;
      }
      flush();
    }
    Consumer<String> through = printer;
    if (through == null) {
      stderr.println(entry);
    } else {
      through.accept(entry);
    }
  }

  private static final class Source extends LegacyAbstractLogger {
    private static final long serialVersionUID = 1;

    private final transient ServiceLog log;
    private final boolean chatty;

    Source(ServiceLog log, String name) {
      this.log = log;
      this.name = name;
      chatty = CHATTY.stream().anyMatch(name::startsWith);
    }

    @Override
    protected void handleNormalizedLoggingCall(
        Level level,
        @Nullable Marker marker,
        String pattern,
        Object @Nullable [] arguments,
        @Nullable Throwable cause) {
      String message = String.valueOf(MessageFormatter.basicArrayFormat(pattern, arguments));
      log.print(
          LogLine.of(OffsetDateTime.now(ZoneId.systemDefault()), level, name, message, cause));
    }

    @Override
    public boolean isTraceEnabled() {
      return false;
    }

    @Override
    public boolean isDebugEnabled() {
      return log.verbose && !chatty;
    }

    @Override
    public boolean isInfoEnabled() {
      return log.verbose || !chatty;
    }

    @Override
    public boolean isWarnEnabled() {
      return true;
    }

    @Override
    public boolean isErrorEnabled() {
      return true;
    }

    @Override
    protected @Nullable String getFullyQualifiedCallerName() {
      return null;
    }
  }

  /** gRPC and the JDK log through java.util.logging. */
  private static final class JdkHandler extends Handler {
    private final SimpleFormatter formatter = new SimpleFormatter();

    @Override
    public void publish(LogRecord entry) {
      Logger log = LoggerFactory.getLogger(String.valueOf(entry.getLoggerName()));
      String message = formatter.formatMessage(entry);
      int level = entry.getLevel().intValue();
      if (level >= java.util.logging.Level.SEVERE.intValue()) {
        log.error(message, entry.getThrown());
      } else if (level >= java.util.logging.Level.WARNING.intValue()) {
        log.warn(message, entry.getThrown());
      } else {
        log.info(message, entry.getThrown());
      }
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}
  }
}

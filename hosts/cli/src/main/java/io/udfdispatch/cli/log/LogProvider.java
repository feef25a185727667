package io.udfdispatch.cli.log;

import org.jspecify.annotations.Nullable;
import org.slf4j.ILoggerFactory;
import org.slf4j.Marker;
import org.slf4j.event.Level;
import org.slf4j.helpers.LegacyAbstractLogger;
import org.slf4j.helpers.MessageFormatter;
import org.slf4j.helpers.NOP_FallbackServiceProvider;

/**
 * The command's SLF4J provider. Every logger writes to the current output, which is a {@link
 * ConsoleLog} until a {@link ServiceLog} replaces it.
 */
public final class LogProvider extends NOP_FallbackServiceProvider {
  private static volatile Output output = new ConsoleLog();

  /** Decides which entries are shown, and how they look. Thread-safe. */
  interface Output {
    boolean isEnabled(String logger, Level level);

    /** The message has the arguments filled in already. */
    void print(
        String logger, Level level, String message, Object[] arguments, @Nullable Throwable cause);
  }

  static void use(Output replacement) {
    output = replacement;
  }

  @Override
  public ILoggerFactory getLoggerFactory() {
    return OutputLogger::new;
  }

  private static final class OutputLogger extends LegacyAbstractLogger {
    private static final long serialVersionUID = 1;

    OutputLogger(String name) {
      this.name = name;
    }

    @Override
    protected void handleNormalizedLoggingCall(
        Level level,
        @Nullable Marker marker,
        String pattern,
        Object @Nullable [] arguments,
        @Nullable Throwable cause) {
      String message = String.valueOf(MessageFormatter.basicArrayFormat(pattern, arguments));
      output.print(name, level, message, arguments == null ? new Object[0] : arguments, cause);
    }

    @Override
    public boolean isTraceEnabled() {
      return false;
    }

    @Override
    public boolean isDebugEnabled() {
      return output.isEnabled(name, Level.DEBUG);
    }

    @Override
    public boolean isInfoEnabled() {
      return output.isEnabled(name, Level.INFO);
    }

    @Override
    public boolean isWarnEnabled() {
      return output.isEnabled(name, Level.WARN);
    }

    @Override
    public boolean isErrorEnabled() {
      return output.isEnabled(name, Level.ERROR);
    }

    @Override
    protected @Nullable String getFullyQualifiedCallerName() {
      return null;
    }
  }
}

package io.udfdispatch.cli.log;

import java.io.PrintStream;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.logging.LogManager;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;
import org.osgi.framework.InvalidSyntaxException;
import org.osgi.framework.ServiceEvent;
import org.slf4j.LoggerFactory;
import org.slf4j.bridge.SLF4JBridgeHandler;
import org.slf4j.event.Level;

/** The log of a long-running service: every entry on stderr, with its time, level and source. */
public final class ServiceLog implements LogProvider.Output {
  private static final int MOST_HELD = 1000;

  /** Libraries whose INFO entries are shown only with --verbose, and DEBUG entries never. */
  private static final List<String> LIBRARIES =
      List.of(
          "org.apache.felix.",
          "org.apache.arrow.",
          "org.apache.spark.",
          "io.grpc.",
          "io.netty.",
          "io.udfdispatch.shaded.",
          "io.micrometer.");

  /** The shell's service that prints a line above its prompt. */
  private static final String SHELL_PRINTER =
      "(&(objectClass=java.util.function.Consumer)(io.udfdispatch.container.printer=true))";

  /** Gogo replaces System.err with a stream that follows a command into its pipe. */
  private final PrintStream stderr = System.err;

  private final boolean verbose;
  private volatile Consumer<String> printer = stderr::println;
  private @Nullable List<String> held;

  private ServiceLog(boolean verbose) {
    this.verbose = verbose;
    held = verbose ? null : new ArrayList<>();
  }

  /**
   * Takes over the JVM's logging. Unless it is verbose, it holds entries back until {@link
   * #started}, so that a refused start prints only its error.
   */
  public static ServiceLog install(boolean verbose) {
    ServiceLog log = new ServiceLog(verbose);
    LogProvider.use(log);
    // gRPC and the JDK log through java.util.logging.
    LogManager.getLogManager().reset();
    SLF4JBridgeHandler.install();
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, failure) ->
            LoggerFactory.getLogger("io.udfdispatch.container")
                .error("The thread {} has died.", thread.getName(), failure));
    return log;
  }

  /** Prints the held entries. On a terminal, later ones go through the shell while there is one. */
  public void started(BundleContext context) {
    printHeld();
    if (ProgressBar.terminalWidth() > 0) {
      try {
        context.addServiceListener(event -> switchPrinter(context, event), SHELL_PRINTER);
      } catch (InvalidSyntaxException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  @SuppressWarnings("unchecked") // The service's property stands for its type argument.
  private void switchPrinter(BundleContext context, ServiceEvent event) {
    Object shell =
        event.getType() == ServiceEvent.REGISTERED
            ? context.getService(event.getServiceReference())
            : null;
    printer = shell == null ? stderr::println : (Consumer<String>) shell;
  }

  @Override
  public boolean isEnabled(String logger, Level level) {
    return switch (level) {
      case TRACE -> false;
      case DEBUG -> verbose && LIBRARIES.stream().noneMatch(logger::startsWith);
      case INFO -> verbose || LIBRARIES.stream().noneMatch(logger::startsWith);
      case WARN, ERROR -> true;
    };
  }

  @Override
  public void print(
      String logger, Level level, String message, Object[] arguments, @Nullable Throwable cause) {
    String entry =
        LogLine.of(OffsetDateTime.now(ZoneId.systemDefault()), level, logger, message, cause);
    synchronized (this) {
      if (held != null && held.size() < MOST_HELD) {
        held.add(entry);
        return;
      }
      printHeld();
    }
    printer.accept(entry);
  }

  private synchronized void printHeld() {
    if (held != null) {
      held.forEach(stderr::println);
      held = null;
    }
  }
}

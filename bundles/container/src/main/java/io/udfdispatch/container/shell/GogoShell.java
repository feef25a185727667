package io.udfdispatch.container.shell;

import io.udfdispatch.container.Services;
import io.udfdispatch.support.Threads;
import java.io.IOException;
import java.util.Map;
import org.apache.felix.gogo.jline.Builtin;
import org.apache.felix.gogo.jline.Converters;
import org.apache.felix.gogo.jline.Posix;
import org.apache.felix.gogo.jline.Procedural;
import org.apache.felix.gogo.jline.Shell;
import org.apache.felix.service.command.CommandProcessor;
import org.apache.felix.service.command.Converter;
import org.apache.felix.service.command.Descriptor;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.osgi.framework.FrameworkUtil;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gogo's own commands, and the one shell that reads stdin. Leaving it stops the framework. */
public final class GogoShell implements AutoCloseable {
  static final Logger LOG = LoggerFactory.getLogger("io.udfdispatch.shell");

  /** The name of a resource. */
  static final String PROFILE = "udf_profile";

  private final Threads threads = new Threads("shell");
  private final BundleContext context;
  private @Nullable Session session;
  private boolean left;
  private boolean closed;

  /** A shell that runs on the calling thread until it is left or closed. */
  interface Session extends Runnable {
    /** Reads no further command. */
    void leave();

    /** Gives back what it has taken of the terminal. */
    void close();
  }

  public GogoShell(BundleContext context) {
    this.context = context;
  }

  /**
   * Falls back on plain lines if the terminal cannot be set up.
   *
   * @param beforePrompt runs once Ctrl-C is the shell's
   */
  public void openOnTerminal(Runnable beforePrompt) {
    CommandProcessor processor = processor();
    Shell shell = addCommands(processor);
    Session opened;
    try {
      opened = new TerminalSession(context, processor, shell, this::stopFramework);
    } catch (IOException | IllegalStateException e) {
      LOG.warn("The shell has no prompt, since it cannot set up the terminal: {}", e.toString());
      opened = new LineSession(processor);
    }
    beforePrompt.run();
    run(opened);
  }

  public void openOnLines() {
    CommandProcessor processor = processor();
    addCommands(processor);
    run(new LineSession(processor));
  }

  private CommandProcessor processor() {
    return Services.best(context, CommandProcessor.class)
        .orElseThrow(() -> new IllegalStateException("Gogo's runtime is stopped."));
  }

  private void run(Session opened) {
    synchronized (this) {
      if (!closed) {
        session = opened;
        threads.start("reader", opened);
        return;
      }
    }
    opened.close();
  }

  private Shell addCommands(CommandProcessor processor) {
    Shell shell = new Shell(new ShellContext(), processor, PROFILE);
    BundleContext system = context.getBundle(Constants.SYSTEM_BUNDLE_ID).getBundleContext();
    context.registerService(Converter.class, new Converters(system), null);
    add(shell, "help source");
    add(new Exit(), "exit quit");
    add(new Builtin(), "format type tac new jobs fg bg history");
    add(new Procedural(), "each if not while until try throw break continue");
    add(
        new Posix(processor),
        "cat cd clear date echo grep head less ls pwd sleep sort tail watch wc");
    return shell;
  }

  private void add(Object commands, String names) {
    context.registerService(
        commands.getClass().getName(),
        commands,
        FrameworkUtil.asDictionary(
            Map.of(
                CommandProcessor.COMMAND_SCOPE,
                "gogo",
                CommandProcessor.COMMAND_FUNCTION,
                names.split(" ", -1))));
  }

  private void stopFramework() {
    Session open;
    synchronized (this) {
      if (closed || left) {
        return;
      }
      left = true;
      open = session;
    }
    LOG.info("Stopping, as the shell has been left.");
    if (open != null) {
      open.leave();
    }
    try {
      context.getBundle(Constants.SYSTEM_BUNDLE_ID).stop();
    } catch (BundleException e) {
      LOG.error("The framework cannot be stopped.", e);
    }
  }

  /** Does not wait for the thread, since nothing can end a read of stdin. It is a daemon. */
  @Override
  public void close() {
    Session open;
    synchronized (this) {
      closed = true;
      open = session;
    }
    if (open != null) {
      open.leave();
      open.close();
    }
  }

  /** Gogo calls it by reflection. */
  public final class Exit {
    @Descriptor("Drains the open sessions, and stops the container.")
    public void exit() {
      stopFramework();
    }

    @Descriptor("The same as exit.")
    public void quit() {
      stopFramework();
    }
  }

  private final class ShellContext implements Shell.Context {
    @Override
    public @Nullable String getProperty(String name) {
      return context.getProperty(name);
    }

    @Override
    public void exit() {
      stopFramework();
    }
  }
}

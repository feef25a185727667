package io.udfdispatch.container.shell;

import static io.udfdispatch.container.shell.GogoShell.LOG;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.udfdispatch.support.Deadline;
import java.io.IOError;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.apache.felix.gogo.jline.Shell;
import org.apache.felix.service.command.CommandProcessor;
import org.apache.felix.service.command.CommandSession;
import org.apache.felix.service.command.Job;
import org.jline.reader.LineReader;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.ServiceRegistration;

/** The prompt. While it is open, Ctrl-C ends a line or a command, and never the container. */
final class TerminalSession implements GogoShell.Session {
  /** The property of the service through which the launcher's log reaches the terminal. */
  private static final String PRINTER = "io.udfdispatch.container.printer";

  /** A terminal that fails for this long is gone. It is longer than anyone holds Ctrl-C down. */
  private static final Duration GIVE_UP_AFTER = Duration.ofMinutes(1);

  private static final Duration PAUSE = Duration.ofMillis(200);
  private static final Duration RECOVERED = Duration.ofSeconds(2);
  private static final Duration READER_END = Duration.ofSeconds(3);

  private final Shell shell;
  private final Runnable onEnd;
  private final Terminal terminal;
  private final CommandSession session;
  private final ServiceRegistration<?> printer;
  private final AtomicBoolean released = new AtomicBoolean();
  private volatile boolean left;
  private volatile @Nullable Thread reader;

  TerminalSession(BundleContext context, CommandProcessor processor, Shell shell, Runnable onEnd)
      throws IOException {
    this.shell = shell;
    this.onEnd = onEnd;
    terminal =
        TerminalBuilder.builder()
            .system(true)
            .jna(false)
            .jansi(false)
            .dumb(false)
            .encoding(UTF_8)
            .nativeSignals(true)
            .signalHandler(Terminal.SignalHandler.SIG_IGN)
            .build();
    session = processor.createSession(terminal.input(), terminal.output(), terminal.output());
    session.put(Shell.VAR_TERMINAL, terminal);
    printer =
        context.registerService(
            Consumer.class.getName(),
            (Consumer<String>) this::printAbovePrompt,
            FrameworkUtil.asDictionary(Map.of(PRINTER, true)));
  }

  private void printAbovePrompt(String line) {
    LineReader prompt = Shell.getReader(session);
    if (prompt == null) {
      terminal.writer().println(line);
      terminal.flush();
    } else {
      prompt.printAbove(line);
    }
  }

  @Override
  public void run() {
    reader = Thread.currentThread();
    try {
      Deadline giveUp = Deadline.after(GIVE_UP_AFTER);
      while (!left && !giveUp.hasPassed()) {
        Deadline recovered = Deadline.after(RECOVERED);
        if (prompt()) {
          break;
        }
        giveUp = recovered.hasPassed() ? Deadline.after(GIVE_UP_AFTER) : giveUp;
        LockSupport.parkNanos(PAUSE.toNanos());
      }
    } finally {
      release();
      onEnd.run();
    }
  }

  /** Returns false if the shell has broken off, rather than been left. */
  private boolean prompt() {
    try {
      shell.gosh(session, new String[] {"--login", "--noshutdown"});
      return true;
    } catch (IOError | InterruptedException e) {
      // JLine runs stty around each line, and a Ctrl-C at that moment kills it.
      LOG.debug("The prompt was cut short.", e);
    } catch (Exception | Error e) {
      if (!left) {
        LOG.error("The shell has failed.", e);
      }
    }
    Thread.interrupted();
    return false;
  }

  @Override
  public void leave() {
    left = true;
    shell.stop();
  }

  /** The reader goes first, since it would put back the terminal's modes as it has found them. */
  @Override
  public void close() {
    Thread thread = reader;
    if (thread != null && !released.get()) {
      Optional.ofNullable(session.foregroundJob()).ifPresent(Job::interrupt);
      thread.interrupt();
      Deadline.after(READER_END).join(thread);
    }
    release();
  }

  private synchronized void release() {
    if (released.getAndSet(true)) {
      return;
    }
    printer.unregister();
    Thread.interrupted();
    try {
      terminal.close();
    } catch (IOException | IOError e) {
      LOG.debug("The terminal has gone.", e);
    }
  }
}

package io.udfdispatch.container.shell;

import static io.udfdispatch.container.shell.GogoShell.LOG;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.udfdispatch.support.Words;
import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.Reader;
import java.util.Optional;
import org.apache.felix.gogo.jline.Shell;
import org.apache.felix.service.command.CommandProcessor;
import org.apache.felix.service.command.CommandSession;
import org.apache.felix.service.command.Converter;
import org.jline.terminal.Size;
import org.jline.terminal.Terminal;
import org.jline.terminal.impl.DumbTerminal;

/**
 * Runs each line of stdin as a command, with no prompt. The end of stdin is not the container's,
 * since a service's stdin is at its end from the start.
 */
final class LineSession implements GogoShell.Session {
  private static final int LONGEST_LINE = 1 << 16;

  private final CommandProcessor processor;

  // Gogo has replaced those of System with streams that lead back to the session.
  private final PrintStream out =
      new PrintStream(new FileOutputStream(FileDescriptor.out), true, UTF_8);
  private final PrintStream err =
      new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8);
  private volatile boolean left;

  LineSession(CommandProcessor processor) {
    this.processor = processor;
  }

  @Override
  public void run() {
    Reader in =
        new BufferedReader(new InputStreamReader(new FileInputStream(FileDescriptor.in), UTF_8));
    try {
      Optional<String> line = readLine(in);
      if (line.isEmpty()) {
        return;
      }
      CommandSession session = openSession();
      for (; line.isPresent() && !left; line = left ? line : readLine(in)) {
        execute(session, line.get().strip());
      }
      if (!left) {
        LOG.info("The commands on stdin have ended. The container runs until it gets a signal.");
      }
    } catch (IOException e) {
      // As nohup leaves it, for one.
      LOG.info("No more commands are read from stdin: {}", e.getMessage());
    }
  }

  private static Optional<String> readLine(Reader in) throws IOException {
    StringBuilder line = new StringBuilder();
    for (int next = in.read(); next != '\n'; next = in.read()) {
      if (next < 0) {
        return line.isEmpty() ? Optional.empty() : Optional.of(line.toString());
      }
      if (line.length() == LONGEST_LINE) {
        throw new IOException("a line has over " + Words.count(LONGEST_LINE, "character") + ".");
      }
      line.append((char) next);
    }
    return Optional.of(line.toString());
  }

  private CommandSession openSession() throws IOException {
    // A command that read stdin would swallow those that follow it.
    InputStream nothing = InputStream.nullInputStream();
    CommandSession session = processor.createSession(nothing, out, err);
    Terminal plain = new DumbTerminal(nothing, out);
    plain.setSize(new Size(120, 40));
    session.put(Shell.VAR_TERMINAL, plain);
    try (InputStream profile = LineSession.class.getResourceAsStream("/" + GogoShell.PROFILE)) {
      execute(session, new String(profile.readAllBytes(), UTF_8));
    }
    return session;
  }

  private void execute(CommandSession session, String command) {
    if (command.isEmpty()) {
      return;
    }
    try {
      Object result = session.execute(command);
      if (result != null) {
        out.println(session.format(result, Converter.INSPECT));
      }
    } catch (Exception | LinkageError e) {
      LOG.error(
          "The command \"{}\" failed: {}",
          command,
          e.getMessage() == null ? e.toString() : e.getMessage());
    }
  }

  @Override
  public void leave() {
    left = true;
  }

  @Override
  public void close() {}
}

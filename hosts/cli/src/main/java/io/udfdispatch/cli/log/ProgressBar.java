package io.udfdispatch.cli.log;

import io.udfdispatch.support.SystemTimer;
import io.udfdispatch.support.Threads;
import java.time.Duration;
import java.util.Locale;
import java.util.OptionalDouble;
import java.util.function.Supplier;

/**
 * One line on a terminal's stderr that shows how far a run is. It appears only once a run has
 * lasted a moment, and whatever else is printed goes above it.
 */
public final class ProgressBar implements AutoCloseable {
  private static final Duration FIRST = Duration.ofMillis(700);
  private static final Duration INTERVAL = Duration.ofMillis(100);
  private static final int WIDEST_BAR = 30;
  private static final String ERASE = "\r\033[K";

  /** Whether the cursor's line holds a bar. Guarded by the class's lock. */
  private static boolean drawn;

  /** What is under way, the share of it that is done, and the rows so far. */
  public record State(String activity, OptionalDouble share, long rows) {}

  private final Threads threads = new Threads("progress");
  private final SystemTimer timer = new SystemTimer(threads);
  private final int width;
  private volatile Supplier<State> source = () -> new State("Reading", OptionalDouble.empty(), 0);
  private boolean closed;

  /** With a width of 0, nothing is ever drawn. */
  public ProgressBar(int width) {
    this.width = width;
    if (width > 0) {
      timer.schedule(FIRST, this::tick);
    }
  }

  /** The width of the terminal on stderr, or 0 if there is none. Only the launcher can tell. */
  public static int terminalWidth() {
    return Integer.getInteger("udf.progress.width", 0);
  }

  /** Sets where the bar gets its state. The bar's own thread calls it. */
  public void follow(Supplier<State> next) {
    source = next;
  }

  /** Prints a line where the bar was. */
  public static synchronized void above(Runnable print) {
    erase();
    print.run();
  }

  private static synchronized void erase() {
    if (drawn) {
      System.err.print(ERASE);
      System.err.flush();
      drawn = false;
    }
  }

  private void tick() {
    String line = render(source.get(), width);
    synchronized (ProgressBar.class) {
      if (closed) {
        return;
      }
      System.err.print(ERASE + line);
      System.err.flush();
      drawn = true;
    }
    timer.schedule(INTERVAL, this::tick);
  }

  /** Always shorter than the terminal, since a line that wraps cannot be erased. */
  static String render(State state, int width) {
    String rows = state.rows() == 0 ? "" : String.format(Locale.ROOT, "  %,d rows", state.rows());
    String line = state.activity() + "..." + rows;
    if (state.share().isPresent()) {
      double share = Math.max(0, Math.min(1, state.share().getAsDouble()));
      int cells = Math.max(0, Math.min(WIDEST_BAR, width - line.length() - 8));
      int full = (int) (share * cells);
      line =
          String.format(
              Locale.ROOT,
              "%s %s%s %3d%%%s",
              state.activity(),
              "█".repeat(full),
              "░".repeat(cells - full),
              (int) (share * 100),
              rows);
    }
    return line.substring(0, Math.min(line.length(), width - 1));
  }

  /** Erases the bar and stops drawing it. May be called again. */
  @Override
  public void close() {
    synchronized (ProgressBar.class) {
      closed = true;
      erase();
    }
    timer.close();
  }
}

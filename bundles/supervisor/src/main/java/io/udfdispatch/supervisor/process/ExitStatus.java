package io.udfdispatch.supervisor.process;

import io.udfdispatch.api.UdfException;
import java.util.Map;
import java.util.Optional;

/**
 * How a process ended. The JDK, like a shell, reports a signal as 128 plus its number, so a program
 * that itself exits with such a code reads as killed.
 */
public record ExitStatus(int code) {
  /** The signals that have the same number on Linux, macOS and BSD. */
  private static final Map<Integer, String> SIGNALS =
      Map.ofEntries(
          Map.entry(1, "SIGHUP"),
          Map.entry(2, "SIGINT"),
          Map.entry(3, "SIGQUIT"),
          Map.entry(4, "SIGILL"),
          Map.entry(5, "SIGTRAP"),
          Map.entry(6, "SIGABRT"),
          Map.entry(8, "SIGFPE"),
          Map.entry(9, "SIGKILL"),
          Map.entry(11, "SIGSEGV"),
          Map.entry(13, "SIGPIPE"),
          Map.entry(14, "SIGALRM"),
          Map.entry(15, "SIGTERM"),
          Map.entry(24, "SIGXCPU"),
          Map.entry(25, "SIGXFSZ"));

  public Optional<String> signal() {
    int number = code - 128;
    int busError = System.getProperty("os.name").equals("Linux") ? 7 : 10;
    return number == busError ? Optional.of("SIGBUS") : Optional.ofNullable(SIGNALS.get(number));
  }

  /** Adds this status to a failure's evidence. */
  public UdfException.Builder addTo(UdfException.Builder failure) {
    signal().ifPresent(failure::signal);
    return failure.exitCode(code);
  }

  /** Completes a sentence about the process. */
  @Override
  public String toString() {
    return signal()
        .map(name -> "was killed by " + name + " (exit status " + code + ")")
        .orElse("exited with code " + code);
  }
}

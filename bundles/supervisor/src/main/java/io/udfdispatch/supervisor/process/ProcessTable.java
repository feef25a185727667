package io.udfdispatch.supervisor.process;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What the system knows of its processes, and the JDK does not tell: groups, memory, and the mark
 * that ours carry in their environment. Thread-safe. A process that has ended uses nothing.
 */
abstract class ProcessTable {
  /** Reading the table costs time for every process on the machine, so workers share a reading. */
  private static final long RECENT_NANOS = Duration.ofMillis(500).toNanos();

  /**
   * One process.
   *
   * @param running false for a zombie
   * @param mark the value of the mark, or empty. It may be empty too if the parent has the same.
   */
  record Row(long pid, long parent, long group, boolean running, String mark) {}

  private final Pattern mark;
  private List<Row> recent = List.of();
  private long readAt = System.nanoTime() - RECENT_NANOS;

  ProcessTable(String markName) {
    mark = Pattern.compile(Pattern.quote(markName) + "=(\\d+)");
  }

  /** The value of the mark in a listing of variables, or empty. */
  final String markIn(String variables) {
    Matcher variable = mark.matcher(variables);
    return variable.find() ? variable.group(1) : "";
  }

  /** Every process, as of now. */
  abstract List<Row> read();

  /** Every process, as of the last half second. */
  final synchronized List<Row> recent() {
    if (System.nanoTime() - readAt >= RECENT_NANOS) {
      recent = read();
      readAt = System.nanoTime();
    }
    return recent;
  }

  /**
   * Whether one of the processes holds the TCP socket that has these two addresses.
   *
   * @throws IOException if the system does not say
   */
  abstract boolean holdsSocket(Set<Long> pids, InetSocketAddress own, InetSocketAddress peer)
      throws IOException;

  /** Does not block. */
  abstract Duration cpuTime(long pid);

  /** Does not block. */
  abstract long residentBytes(long pid);

  /** Slower, and divides each shared page among its users, where the system reports that. */
  long proportionalBytes(long pid) {
    return residentBytes(pid);
  }
}

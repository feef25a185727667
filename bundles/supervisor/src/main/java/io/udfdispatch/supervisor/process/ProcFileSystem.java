package io.udfdispatch.supervisor.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.udfdispatch.support.ProcSocket;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.nio.file.AccessDeniedException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Linux's process table, as proc(5) describes it. */
final class ProcFileSystem extends ProcessTable {
  private static final Pattern RESIDENT = Pattern.compile("\\nVmRSS:\\s*(\\d+) kB");
  private static final Pattern PROPORTIONAL = Pattern.compile("\\nPss:\\s*(\\d+) kB");

  /** {@code USER_HZ}, which is part of the kernel's interface. */
  private static final Duration TICK = Duration.ofMillis(10);

  /** The fields of {@code /proc/PID/stat}, by their numbers in proc(5). */
  private static final class Stat {
    static final int STATE = 3;
    static final int PARENT = 4;
    static final int GROUP = 5;
    static final int USER_TIME = 14;
    static final int CHILDRENS_SYSTEM_TIME = 17;
    static final int THREADS = 20;
    static final int START = 22;

    private final String[] fields;

    // The second field is the program's name, which may hold spaces and brackets.
    Stat(String line) {
      fields = line.substring(line.lastIndexOf(')') + 2).split(" ", START);
    }

    long get(int field) {
      return Long.parseLong(fields[field - STATE]);
    }

    /** A process whose first thread has ended shows as a zombie, though the others run on. */
    boolean isRunning() {
      return !"ZX".contains(fields[0]) || get(THREADS) > 1;
    }
  }

  ProcFileSystem(String markName) {
    super(markName);
  }

  static boolean isPresent() {
    return new File("/proc/self/stat").exists();
  }

  @Override
  List<Row> read() {
    Map<Long, Stat> all = new HashMap<>();
    for (String name : Objects.requireNonNullElse(new File("/proc").list(), new String[0])) {
      if (Character.isDigit(name.charAt(0))) {
        long pid = Long.parseLong(name);
        stat(pid).ifPresent(stat -> all.put(pid, stat));
      }
    }
    // Reading an environment can block on a stuck process, so only orphans that may be ours are
    // read. They are younger than this JVM, and have been adopted by it or an ancestor.
    long self = ProcessHandle.current().pid();
    long born = all.containsKey(self) ? all.get(self).get(Stat.START) : 0;
    Set<Long> adopters = ancestors(self, all);
    return all.entrySet().stream()
        .map(
            entry -> {
              Stat stat = entry.getValue();
              long parent = stat.get(Stat.PARENT);
              boolean orphan = adopters.contains(parent) && stat.get(Stat.START) >= born;
              String value = orphan ? markIn(text(entry.getKey(), "environ")) : "";
              return new Row(entry.getKey(), parent, stat.get(Stat.GROUP), stat.isRunning(), value);
            })
        .toList();
  }

  private static Set<Long> ancestors(long pid, Map<Long, Stat> all) {
    Set<Long> ancestors = new HashSet<>(Set.of(1L));
    Stat stat = all.get(pid);
    while (stat != null && ancestors.add(stat.get(Stat.PARENT))) {
      stat = all.get(stat.get(Stat.PARENT));
    }
    return ancestors;
  }

  @Override
  boolean holdsSocket(Set<Long> pids, InetSocketAddress own, InetSocketAddress peer)
      throws IOException {
    Optional<ProcSocket> socket = ProcSocket.find(own, peer);
    return socket.isPresent() && pids.stream().anyMatch(pid -> holds(pid, socket.get()));
  }

  private static boolean holds(long pid, ProcSocket socket) {
    try {
      try {
        return socket.isOpenIn(pid);
      } catch (AccessDeniedException e) {
        // The descriptors of a process are hidden if it has changed its user, as under sudo, or has
        // capabilities. It is then enough that the socket belongs to the same user.
        return ProcSocket.userOf(pid) == socket.user();
      }
    } catch (IOException e) {
      // The process has ended.
      return false;
    }
  }

  /** With the time of the children that it has reaped. */
  @Override
  Duration cpuTime(long pid) {
    return stat(pid)
        .map(
            stat ->
                IntStream.rangeClosed(Stat.USER_TIME, Stat.CHILDRENS_SYSTEM_TIME)
                    .mapToLong(stat::get)
                    .sum())
        .map(TICK::multipliedBy)
        .orElse(Duration.ZERO);
  }

  @Override
  long residentBytes(long pid) {
    return bytes(RESIDENT, text(pid, "status")).orElse(0);
  }

  @Override
  long proportionalBytes(long pid) {
    return bytes(PROPORTIONAL, text(pid, "smaps_rollup")).orElseGet(() -> residentBytes(pid));
  }

  private static OptionalLong bytes(Pattern line, String text) {
    Matcher found = line.matcher(text);
    return found.find()
        ? OptionalLong.of(Long.parseLong(found.group(1)) * 1024)
        : OptionalLong.empty();
  }

  private static Optional<Stat> stat(long pid) {
    return Optional.of(text(pid, "stat")).filter(line -> line.endsWith("\n")).map(Stat::new);
  }

  // A channel would refuse to read on a thread that has been interrupted.
  private static String text(long pid, String file) {
    try (InputStream content = new FileInputStream("/proc/" + pid + "/" + file)) {
      return new String(content.readAllBytes(), ISO_8859_1);
    } catch (IOException e) {
      // The process has ended, or is another user's.
      return "";
    }
  }
}

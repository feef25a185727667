package io.udfdispatch.supervisor.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import io.udfdispatch.support.Addresses;
import io.udfdispatch.support.Timer;
import io.udfdispatch.support.Timer.Timeout;
import java.io.BufferedReader;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The process table where there is no /proc, as on macOS. Usage is that of the last reading. */
final class PsCommand extends ProcessTable {
  private static final Logger LOG = LoggerFactory.getLogger(PsCommand.class);
  private static final Duration LIMIT = Duration.ofSeconds(5);
  private static final List<String> COLUMNS =
      List.of("pid", "ppid", "pgid", "state", "time", "rss", "command");
  private static final Pattern LINE =
      Pattern.compile(" *(\\d+) +(\\d+) +(\\d+) +(\\S+) +([-:.\\d]+) +(\\d+) ");
  private static final Pattern CONNECTION = Pattern.compile("n(.+):(\\d+)->(.+):(\\d+)");

  private interface OutputReader<T> {
    T read(BufferedReader output) throws IOException;
  }

  private record Usage(Duration cpuTime, long residentBytes) {
    static final Usage NONE = new Usage(Duration.ZERO, 0);
  }

  private final Timer timer;
  private volatile Map<Long, Usage> usage = Map.of();

  PsCommand(String markName, Timer timer) {
    super(markName);
    this.timer = timer;
  }

  @Override
  List<Row> read() {
    // All processes, each with its whole environment after its command.
    List<String> words = new ArrayList<>(List.of(Programs.tool("ps").orElse("ps"), "axeww"));
    COLUMNS.forEach(column -> words.addAll(List.of("-o", column + "=")));
    try {
      return run(words, this::parse);
    } catch (IOException e) {
      LOG.warn("The process table cannot be read, so a worker's children may be missed.", e);
      return List.of();
    }
  }

  @Override
  boolean holdsSocket(Set<Long> pids, InetSocketAddress own, InetSocketAddress peer)
      throws IOException {
    if (pids.isEmpty()) {
      return false;
    }
    // macOS has it in a folder that need not be on the PATH.
    String lsof =
        Programs.tool("lsof")
            .or(() -> Programs.tool("/usr/sbin/lsof"))
            .orElseThrow(() -> new IOException("this system has neither /proc nor lsof"));
    String processes = pids.stream().map(String::valueOf).collect(joining(","));
    // Each TCP socket of these processes gets a line "nOWN->PEER", in numbers.
    return run(
        List.of(lsof, "-nP", "-a", "-p", processes, "-iTCP", "-Fn"),
        output -> {
          for (String line = output.readLine(); line != null; line = output.readLine()) {
            Matcher ends = CONNECTION.matcher(line);
            if (ends.matches()
                && isAddress(own, ends.group(1), ends.group(2))
                && isAddress(peer, ends.group(3), ends.group(4))) {
              return true;
            }
          }
          return false;
        });
  }

  private static boolean isAddress(InetSocketAddress address, String host, String port) {
    return Addresses.literal(host).equals(Optional.of(address.getAddress()))
        && Integer.parseInt(port) == address.getPort();
  }

  private <T> T run(List<String> words, OutputReader<T> reader) throws IOException {
    ProcessBuilder builder = new ProcessBuilder(words).redirectError(Redirect.DISCARD);
    builder.environment().put("LC_ALL", "C");
    Process tool = builder.start();
    Timeout timeout = timer.schedule(LIMIT, tool::destroyForcibly);
    try (BufferedReader output = tool.inputReader(ISO_8859_1)) {
      return reader.read(output);
    } finally {
      timeout.cancel();
      tool.destroyForcibly();
    }
  }

  private List<Row> parse(BufferedReader output) throws IOException {
    List<Row> rows = new ArrayList<>();
    Map<Long, Usage> used = new HashMap<>();
    for (String line = output.readLine(); line != null; line = output.readLine()) {
      Matcher columns = LINE.matcher(line);
      if (columns.lookingAt()) {
        long pid = Long.parseLong(columns.group(1));
        rows.add(
            new Row(
                pid,
                Long.parseLong(columns.group(2)),
                Long.parseLong(columns.group(3)),
                !columns.group(4).startsWith("Z"),
                markIn(line)));
        used.put(pid, new Usage(time(columns.group(5)), Long.parseLong(columns.group(6)) * 1024));
      }
    }
    usage = used;
    return rows;
  }

  /** Reads {@code [[DAYS-]HOURS:]MINUTES:SECONDS[.HUNDREDTHS]}. */
  static Duration time(String text) {
    int dash = text.indexOf('-');
    double seconds = 0;
    for (String part : text.substring(dash + 1).split(":", -1)) {
      seconds = seconds * 60 + Double.parseDouble(part);
    }
    long days = dash < 0 ? 0 : Long.parseLong(text.substring(0, dash));
    return Duration.ofDays(days).plusMillis(Math.round(seconds * 1000));
  }

  @Override
  Duration cpuTime(long pid) {
    return usage.getOrDefault(pid, Usage.NONE).cpuTime();
  }

  @Override
  long residentBytes(long pid) {
    return usage.getOrDefault(pid, Usage.NONE).residentBytes();
  }
}

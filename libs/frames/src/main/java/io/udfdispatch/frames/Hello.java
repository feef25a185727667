package io.udfdispatch.frames;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** What each end says first. */
public record Hello(Map<String, String> values) {
  public static final String MEMORY_PATH = "memory.path";
  public static final String MEMORY_SIZE = "memory.size";
  public static final String MEMORY_KEY = "memory.key";

  /** From the host, the bytes of {@link Growth} for each end. From the worker, "yes". */
  public static final String MEMORY_GROWTH = "memory.growth";

  /** A worker's answer to an offer of memory. */
  public static final Map<String, String> MEMORY_ACCEPTED = Map.of("memory", "yes");

  /** From a worker that never waits for input while it owes 1 MiB of credit or more: "yes". */
  public static final String DIVISIBLE_CREDIT = "credit.divisible";

  /** The only one so far. */
  public static final int VERSION = 1;

  /** This end's HELLO, with these keys after its version. */
  public static Frame frame(Map<String, String> more) {
    StringBuilder text = new StringBuilder("version=" + VERSION + "\n");
    new TreeMap<>(more).forEach((key, value) -> text.append(key + "=" + value + "\n"));
    return new Frame(FrameKind.HELLO, 0, UTF_8.encode(text.toString()));
  }

  /** Reads the other end's first frame. Empty if its output ends before that. */
  public static Optional<Hello> read(FrameReader frames) throws IOException {
    Optional<FrameReader.Header> first = frames.next();
    if (first.isEmpty()) {
      return Optional.empty();
    }
    if (first.get().kind() != FrameKind.HELLO) {
      throw new FrameException("sent " + first.get().kind() + " before HELLO");
    }
    Map<String, String> values = new HashMap<>();
    UTF_8
        .decode(frames.read(first.get()).body())
        .toString()
        .lines()
        .map(line -> line.split("=", 2))
        .filter(parts -> parts.length == 2)
        .forEach(parts -> values.put(parts[0], parts[1]));
    if (!values.getOrDefault("version", "").matches("[1-9][0-9]{0,8}")) {
      throw new FrameException("sent a HELLO without a line such as version=" + VERSION);
    }
    return Optional.of(new Hello(Map.copyOf(values)));
  }

  public int version() {
    return Integer.parseInt(values.getOrDefault("version", ""));
  }

  public boolean acceptsGrowth() {
    return "yes".equals(values.get(MEMORY_GROWTH));
  }

  public boolean hasDivisibleCredit() {
    return "yes".equals(values.get(DIVISIBLE_CREDIT));
  }

  public boolean acceptsMemory() {
    return values.entrySet().containsAll(MEMORY_ACCEPTED.entrySet());
  }
}

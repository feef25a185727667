package io.udfdispatch.benchmarks.measure;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads from Linux how large a process and its descendants have been. */
public final class PeakMemory {
  private static final Pattern HIGH_WATER = Pattern.compile("VmHWM:\\s*(\\d+) kB");

  private PeakMemory() {}

  /** In bytes: the greatest sum of the resident peaks of processes that were alive together. */
  public static long untilExit(Process process) throws InterruptedException {
    long peak = 0;
    do {
      Stream<ProcessHandle> tree =
          Stream.concat(Stream.of(process.toHandle()), process.descendants());
      peak = Math.max(peak, tree.mapToLong(PeakMemory::of).sum());
    } while (!process.waitFor(100, MILLISECONDS));
    return peak;
  }

  private static long of(ProcessHandle process) {
    try {
      Matcher found =
          HIGH_WATER.matcher(Files.readString(Path.of("/proc/" + process.pid(), "status")));
      return found.find() ? Long.parseLong(found.group(1)) << 10 : 0;
    } catch (IOException ended) {
      return 0;
    }
  }
}

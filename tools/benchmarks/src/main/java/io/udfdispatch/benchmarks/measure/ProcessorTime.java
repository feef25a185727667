package io.udfdispatch.benchmarks.measure;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** What a process takes of the processors, by the scheduler's count, which is finer than ticks. */
public final class ProcessorTime {
  private static final Duration SHORTEST_WATCH = Duration.ofSeconds(1);

  private ProcessorTime() {}

  /** A side that only watches. Its figure is the processor's seconds in each second. */
  public static Side of(long pid) {
    return time -> {
      long start = System.nanoTime();
      Map<Path, Long> before = byThread(pid);
      Thread.sleep(Math.max(time.toMillis(), SHORTEST_WATCH.toMillis()));
      Map<Path, Long> used = byThread(pid);
      used.replaceAll((thread, nanos) -> nanos - before.getOrDefault(thread, 0L));
      return used.values().stream().mapToDouble(nanos -> nanos).sum() / (System.nanoTime() - start);
    };
  }

  private static Map<Path, Long> byThread(long pid) throws IOException {
    Map<Path, Long> nanos = new HashMap<>();
    try (DirectoryStream<Path> threads =
        Files.newDirectoryStream(Path.of("/proc/" + pid, "task"))) {
      for (Path thread : threads) {
        try {
          String counts = Files.readString(thread.resolve("schedstat"));
          nanos.put(thread, Long.valueOf(counts.substring(0, counts.indexOf(' '))));
        } catch (NoSuchFileException e) {
          // The thread has just ended.
        }
      }
    }
    return nanos;
  }
}

package io.udfdispatch.itests.lifetime.soak;

import io.udfdispatch.api.PoolStatus;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.itests.lifetime.Workers;
import io.udfdispatch.itests.lifetime.soak.CheckedSession.Context;
import io.udfdispatch.itests.lifetime.soak.CheckedSession.Language;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;

/** Checks that one worker stays the same size while it serves functions that hold a great deal. */
final class WarmWorker {
  private static final int WARM_UP = 4;

  /** With the warm-up, fewer than the soak's {@code maxWorkerUses}. */
  private static final int SESSIONS = 20;

  /** A Java worker's heap may grow to 128 MiB. The sessions allocate several times as much. */
  private static final long SLACK_MEBIBYTES = 160;

  /** For the transport's and the compiler's pools. The sessions start 40. */
  private static final long SLACK_THREADS = 10;

  private record Size(long pid, long mebibytes, long threads, long children) {}

  private final Context context;
  private final Language language;
  private final WorkerScope scope = WorkerScope.named("warm");
  private final Random random = new Random(0);

  WarmWorker(Context context, Language language) {
    this.context = context;
    this.language = language;
  }

  static void printHeading() {
    System.out.printf(
        Locale.ROOT, "%n%-20s %12s %12s %12s%n", "One warm worker", "MiB", "threads", "children");
  }

  void check() throws IOException {
    Size before = sizeAfter(WARM_UP);
    Size after = sizeAfter(SESSIONS);
    context.manager().release(scope);
    String name = language.function().get().build().format();
    System.out.printf(
        Locale.ROOT,
        "%-20s %12s %12s %12s%n",
        name,
        before.mebibytes + " to " + after.mebibytes,
        before.threads < 0 ? "need /proc" : before.threads + " to " + after.threads,
        before.children + " to " + after.children);
    // A new worker would hide a leak.
    if (after.pid != before.pid
        || after.mebibytes > before.mebibytes + SLACK_MEBIBYTES
        || after.threads > before.threads + SLACK_THREADS
        || after.children > 0) {
      context
          .results()
          .fault("a warm worker for " + name + " went from " + before + " to " + after);
    }
  }

  private Size sizeAfter(int sessions) throws IOException {
    for (int session = 0; session < sessions; session++) {
      new CheckedSession(context, scope, Disturbance.HOLD, random).run(language);
    }
    List<PoolStatus.Worker> workers =
        Workers.of(context.manager()).stream()
            .filter(worker -> worker.scope().equals(Optional.of(scope)))
            .toList();
    if (workers.size() != 1) {
      throw new IllegalStateException(workers.size() + " workers serve one caller");
    }
    long pid = workers.get(0).pid().orElseThrow();
    long children = ProcessHandle.of(pid).orElseThrow().descendants().count();
    return new Size(pid, workers.get(0).residentBytes() >> 20, threads(pid), children);
  }

  /** Negative where the system has no /proc. */
  private static long threads(long pid) throws IOException {
    Path folder = Path.of("/proc/" + pid + "/task");
    if (!Files.isDirectory(folder)) {
      return -1;
    }
    try (Stream<Path> threads = Files.list(folder)) {
      return threads.count();
    }
  }
}

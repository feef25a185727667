package io.udfdispatch.supervisor.worker;

import io.udfdispatch.supervisor.WorkerConnection;
import io.udfdispatch.supervisor.process.ChildProcess;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Tells a hung worker from a busy one. A worker that is deep in native code may be unable to answer
 * a heartbeat, so silence counts against it only while its processor time stands still. Confined to
 * the worker's thread.
 */
final class HangDetector {
  /**
   * Even a deadlocked runtime has threads that wake up, so using less than a hundredth of a
   * processor counts as idle.
   */
  private static final int IDLE_DIVISOR = 100;

  private final WorkerConnection connection;
  private final ChildProcess process;
  private final WorkerLimits limits;
  private final Consumer<Map<String, String>> onMetrics;
  private CompletableFuture<?> heartbeat = CompletableFuture.completedFuture(null);
  private Duration cpuTime = Duration.ZERO;
  private Duration silence = Duration.ZERO;

  HangDetector(
      WorkerConnection connection,
      ChildProcess process,
      WorkerLimits limits,
      Consumer<Map<String, String>> onMetrics) {
    this.onMetrics = onMetrics;
    this.connection = connection;
    this.process = process;
    this.limits = limits;
  }

  /** Call once in each heartbeat interval. Any answer, even a refusal, is a sign of life. */
  boolean isHung() {
    process.tree().searchCheaply();
    Duration before = cpuTime;
    cpuTime = process.tree().cpuTime();
    // The sum falls when a descendant ends, which is a sign of life too.
    Duration used = cpuTime.minus(before).abs();
    boolean active =
        heartbeat.isDone()
            || used.compareTo(limits.heartbeatInterval().dividedBy(IDLE_DIVISOR)) >= 0;
    silence = active ? Duration.ZERO : silence.plus(limits.heartbeatInterval());
    if (heartbeat.isDone()) {
      heartbeat = connection.heartbeat().thenAccept(onMetrics).toCompletableFuture();
    }
    return silence.compareTo(limits.hungAfter()) >= 0;
  }
}

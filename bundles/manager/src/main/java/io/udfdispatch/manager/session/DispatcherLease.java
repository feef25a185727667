package io.udfdispatch.manager.session;

import io.udfdispatch.api.DispatcherInfo;
import io.udfdispatch.api.Outcome;
import io.udfdispatch.spi.WorkerDispatcher;
import java.util.concurrent.CompletableFuture;

/** A session's use of a dispatcher, which stays open until the lease is released. */
public interface DispatcherLease {
  /** Completes when the factory has made the dispatcher, or fails with what it threw. */
  CompletableFuture<WorkerDispatcher> dispatcher();

  DispatcherInfo info();

  /** Asked once. It outlives the lease, since output can be pulled after the outcome. */
  TrafficMeter meter();

  /** Called once, after the session's stream is closed. */
  void release(Outcome outcome);
}

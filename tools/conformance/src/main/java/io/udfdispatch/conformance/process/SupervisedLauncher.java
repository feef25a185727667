package io.udfdispatch.conformance.process;

import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.conformance.wire.Launcher;
import io.udfdispatch.conformance.wire.RunningWorker;
import io.udfdispatch.spi.WorkerDispatcher;

/** Has the supervisor start each worker. The environment is prepared once for them all. */
public final class SupervisedLauncher implements Launcher {
  /** The most that a transport need take in one message. No batch of the check comes near it. */
  public static final int MAX_MESSAGE_BYTES = 64 << 20;

  private final WorkerDispatcher dispatcher;
  private final String function;
  private int launched;

  /** The dispatcher's connections must all be {@link WireConnection}s. */
  public SupervisedLauncher(WorkerDispatcher dispatcher, String function) {
    this.dispatcher = dispatcher;
    this.function = function;
  }

  @Override
  public RunningWorker launch() throws InterruptedException {
    // Rules make workers exit, and within one scope each exit would delay the next start.
    WorkerScope scope = WorkerScope.named("check-" + ++launched);
    SupervisedWorker worker = new SupervisedWorker(function, scope);
    worker.start(dispatcher);
    return worker;
  }
}

package io.udfdispatch.manager.session;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.spi.BatchBuffer;
import io.udfdispatch.spi.EngineEvent;
import io.udfdispatch.spi.WorkerStream;
import io.udfdispatch.spi.WorkerStream.Ending;
import io.udfdispatch.support.SerialQueue;
import java.nio.ByteBuffer;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes a session's calls to its dispatcher: one at a time, in order, with no lock held, and
 * surviving whatever they throw. The state machine queues them under its lock, and {@link #drain}
 * makes them afterwards. Calls wait here until it is known whether there is a stream.
 */
final class StreamCalls {
  private static final Logger LOG = LoggerFactory.getLogger(StreamCalls.class);
  private static final Set<Kind> WORKERS_FAULTS = Set.of(Kind.TIMEOUT, Kind.PROTOCOL, Kind.WORKER);

  private final SerialQueue calls = new SerialQueue();
  private final Supplier<@Nullable WorkerStream> openReplacement;
  private final Consumer<Throwable> onThrown;
  private final Runnable onClosed;
  private volatile @Nullable WorkerStream stream;
  private volatile boolean attached;

  StreamCalls(
      Supplier<@Nullable WorkerStream> openReplacement,
      Consumer<Throwable> onThrown,
      Runnable onClosed) {
    this.openReplacement = openReplacement;
    this.onThrown = onThrown;
    this.onClosed = onClosed;
  }

  /** Takes the stream, or null if the session ended without one. */
  void attach(@Nullable WorkerStream opened) {
    stream = opened;
    attached = true;
    calls.drain();
  }

  /** Forgets a stream that has been closed. */
  void detach() {
    stream = null;
  }

  void drain() {
    if (attached) {
      calls.drain();
    }
  }

  /** Not queued, so call it without the lock. */
  BatchBuffer allocate(int size) {
    WorkerStream target = stream;
    // Another thread may close the session while its caller feeds it.
    return target == null ? BatchBuffer.of(ByteBuffer.allocate(size)) : target.allocate(size);
  }

  /**
   * Whether the worker caused a failure, and the failure does not have the worker's last output
   * yet.
   */
  static boolean lacksLastOutput(UdfException failure) {
    return WORKERS_FAULTS.contains(failure.kind()) && failure.lastOutput().isEmpty();
  }

  /** Not queued, so call it without the lock. */
  UdfException withLastOutput(UdfException failure) {
    WorkerStream target = stream;
    if (target == null || !lacksLastOutput(failure)) {
      return failure;
    }
    try {
      return failure.toBuilder().lastOutput(target.lastOutput()).build();
    } catch (RuntimeException e) {
      LOG.warn("A dispatcher's stream threw.", e);
      return failure;
    }
  }

  void send(EngineEvent event) {
    add(target -> target.send(event));
  }

  void request() {
    add(WorkerStream::request);
  }

  void printStack() {
    add(WorkerStream::printStack);
  }

  void release(BatchBuffer batch) {
    calls.add(() -> guarded(batch::release));
  }

  void abandon(BatchBuffer batch) {
    calls.add(() -> guarded(batch::abandon));
  }

  /** Closes the stream that had this failure, and opens another on a new worker. */
  void replaceStream(UdfException failure) {
    add(target -> target.close(Ending.BROKEN));
    calls.add(
        () -> {
          LOG.info("A warm worker was lost, and a new one takes over. {}", failure.summary());
          stream = openReplacement.get();
        });
  }

  /** The last call on the stream, queued exactly once. */
  void close(Ending ending) {
    add(target -> target.close(ending));
    calls.add(onClosed);
  }

  private void add(Consumer<WorkerStream> call) {
    calls.add(
        () -> {
          WorkerStream target = stream;
          if (target != null) {
            guarded(() -> call.accept(target));
          }
        });
  }

  private void guarded(Runnable call) {
    try {
      call.run();
    } catch (RuntimeException | Error e) {
      LOG.warn("A dispatcher's stream threw.", e);
      onThrown.accept(e);
    }
  }
}

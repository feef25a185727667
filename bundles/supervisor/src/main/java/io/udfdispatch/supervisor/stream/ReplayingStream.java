package io.udfdispatch.supervisor.stream;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.spi.BatchBuffer;
import io.udfdispatch.spi.EngineEvent;
import io.udfdispatch.spi.StreamListener;
import io.udfdispatch.spi.StreamOptions;
import io.udfdispatch.spi.WorkerEvent;
import io.udfdispatch.spi.WorkerStream;
import io.udfdispatch.supervisor.pool.Pool;
import io.udfdispatch.support.Timer;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Hides the death of an idle worker from the session that got it next.
 *
 * <p>No check can rule that out, since the worker may die just after it. So if a warm worker breaks
 * before it has answered anything, what it was sent goes to a new one, once. That is only Init and
 * views of the payload: no row is sent before Init is answered, so none is processed twice.
 */
public final class ReplayingStream implements WorkerStream {
  private static final Logger LOG = LoggerFactory.getLogger(ReplayingStream.class);

  private enum Phase {
    /** Calls are made, and recorded. */
    TENTATIVE,
    /** Calls are only recorded, until a new worker is ready. */
    REPLACING,
    /** Calls are only recorded, and follow those that are being repeated. */
    REPLAYING,
    /** Calls are only made. */
    SETTLED
  }

  private final Pool pool;
  private final StreamOptions options;
  private final StreamListener listener;
  private final Timer timer;
  private final Queue<Consumer<WorkerStream>> recorded = new ArrayDeque<>();
  private volatile Attempt attempt;
  private Phase phase = Phase.TENTATIVE;
  private boolean announced;

  /** How many chunks the manager has been told of, which it must not be told of again. */
  private int chunksReported;

  private ReplayingStream(Pool pool, StreamOptions options, StreamListener listener, Timer timer) {
    this.pool = pool;
    this.options = options;
    this.listener = listener;
    this.timer = timer;
    attempt = new Attempt(false);
  }

  /** Returns a stream that has begun to wait for a worker. */
  public static WorkerStream open(
      Pool pool, StreamOptions options, StreamListener listener, Timer timer) {
    ReplayingStream stream = new ReplayingStream(pool, options, listener, timer);
    stream.attempt.stream.start();
    return stream;
  }

  @Override
  public BatchBuffer allocate(int size) {
    return attempt.stream.allocate(size);
  }

  @Override
  public void send(EngineEvent event) {
    if (event instanceof EngineEvent.Cancel && giveUpReplacing()) {
      listener.onEvent(new WorkerEvent.Cancelled(Map.of(), Optional.empty()));
    } else {
      call(stream -> stream.send(event));
    }
  }

  /** Returns whether there is no worker to answer a cancel. */
  private synchronized boolean giveUpReplacing() {
    boolean replacing = phase == Phase.REPLACING;
    if (replacing || phase == Phase.TENTATIVE) {
      settle();
    }
    attempt.abandoned |= replacing;
    return replacing;
  }

  @Override
  public void request() {
    call(WorkerStream::request);
  }

  private void call(Consumer<WorkerStream> call) {
    Attempt target;
    synchronized (this) {
      if (phase != Phase.SETTLED) {
        recorded.add(call);
      }
      if (phase == Phase.REPLACING || phase == Phase.REPLAYING || attempt.abandoned) {
        return;
      }
      target = attempt;
    }
    call.accept(target.stream);
  }

  @Override
  public void printStack() {
    attempt.stream.printStack();
  }

  @Override
  public String lastOutput() {
    return attempt.stream.lastOutput();
  }

  @Override
  public void close(Ending ending) {
    boolean abandoned;
    synchronized (this) {
      settle();
      abandoned = attempt.abandoned;
    }
    attempt.stream.close(abandoned ? Ending.BROKEN : ending);
  }

  private void settle() {
    phase = Phase.SETTLED;
    recorded.clear();
  }

  private void replay(WorkerStream stream) {
    synchronized (this) {
      if (phase != Phase.REPLACING) {
        return;
      }
      phase = Phase.REPLAYING;
    }
    for (Consumer<WorkerStream> call = nextToReplay(); call != null; call = nextToReplay()) {
      call.accept(stream);
    }
  }

  private synchronized @Nullable Consumer<WorkerStream> nextToReplay() {
    if (recorded.isEmpty()) {
      settle();
    }
    return recorded.poll();
  }

  /** The stream on one worker. Its fields are guarded by the outer lock. */
  private final class Attempt implements StreamListener {
    final PooledStream stream;
    private final boolean second;
    private boolean workerGone;
    private boolean abandoned;

    Attempt(boolean second) {
      this.second = second;
      stream = new PooledStream(pool, options, second, this, timer);
    }

    @Override
    public void onReady() {
      if (second) {
        replay(stream);
      }
      synchronized (ReplayingStream.this) {
        // The first worker may have been lost before it could be announced.
        if (abandoned || announced) {
          return;
        }
        announced = true;
        if (!second && !stream.isWarm()) {
          settle();
        }
      }
      listener.onReady();
    }

    @Override
    public void onEvent(WorkerEvent event) {
      boolean wanted;
      boolean heldBack;
      synchronized (ReplayingStream.this) {
        wanted = !abandoned;
        heldBack = wanted && workerGone;
        workerGone = false;
        if (wanted && phase == Phase.TENTATIVE) {
          settle();
        }
      }
      if (wanted) {
        listener.onEvent(event);
      } else if (event instanceof WorkerEvent.Data data) {
        data.batch().release();
      }
      if (heldBack) {
        listener.onWorkerGone();
      }
    }

    @Override
    public void onSent(int bytes) {
      synchronized (ReplayingStream.this) {
        if (abandoned) {
          return;
        }
        if (phase == Phase.TENTATIVE) {
          chunksReported++;
        } else if (second && chunksReported > 0) {
          chunksReported--;
          return;
        }
      }
      listener.onSent(bytes);
    }

    @Override
    public void onWorkerGone() {
      synchronized (ReplayingStream.this) {
        // The manager would stop bounding its output, though a living worker may yet take over.
        if (abandoned || phase == Phase.TENTATIVE) {
          workerGone = true;
          return;
        }
      }
      listener.onWorkerGone();
    }

    @Override
    public void onEnd() {
      synchronized (ReplayingStream.this) {
        if (abandoned) {
          return;
        }
      }
      listener.onEnd();
    }

    @Override
    public void onFailure(UdfException failure) {
      Attempt successor = null;
      synchronized (ReplayingStream.this) {
        if (abandoned) {
          return;
        }
        if (stream.isWarm() && phase == Phase.TENTATIVE && isOfTheWorker(failure)) {
          abandoned = true;
          phase = Phase.REPLACING;
          successor = new Attempt(true);
          attempt = successor;
        }
      }
      if (successor == null) {
        listener.onFailure(failure);
        return;
      }
      LOG.info("A warm worker was lost, and a new one takes over. {}", failure.summary());
      stream.close(Ending.BROKEN);
      successor.stream.start();
    }
  }

  private static boolean isOfTheWorker(UdfException failure) {
    return failure.kind() == Kind.WORKER_DIED
        || failure.kind() == Kind.TRANSPORT
        || failure.kind() == Kind.TIMEOUT;
  }
}

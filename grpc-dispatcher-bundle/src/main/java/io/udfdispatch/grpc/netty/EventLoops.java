package io.udfdispatch.grpc.netty;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.EventLoop;
import io.netty.channel.SingleThreadIoEventLoop;
import io.netty.util.concurrent.FastThreadLocal;
import io.netty.util.concurrent.FastThreadLocalThread;
import io.udfdispatch.support.Threads;
import io.udfdispatch.transport.BulkChannels;
import io.udfdispatch.transport.SocketTransport;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A few event loops, each made when it is first needed, on named daemon threads.
 *
 * <p>They are not one of Netty's groups, because a group's shutdown wakes Netty's global executor,
 * whose thread is no daemon and is not ours to end.
 */
public final class EventLoops {
  private static final Logger LOG = LoggerFactory.getLogger(EventLoops.class);
  private static final AtomicInteger THREAD_NUMBERS = new AtomicInteger();
  private static final Duration SHUTDOWN = Duration.ofSeconds(5);
  private static final int MOST_LOOPS = 8;

  private final int size = Math.min(MOST_LOOPS, Runtime.getRuntime().availableProcessors());
  private final List<EventLoop> loops = new ArrayList<>();
  private final Threads threads = new Threads("grpc");
  private final SocketTransport transport = leavingNoTrace(() -> SocketTransport.best(LOG::warn));
  private final ByteBufAllocator allocator = leavingNoTrace(BulkChannels::newAllocator);
  private int turn;

  /** The loops' own, so that its direct memory is collected with them. gRPC's is kept for good. */
  public ByteBufAllocator allocator() {
    return allocator;
  }

  public SocketTransport transport() {
    return transport;
  }

  /** The loop for one more connection. */
  public synchronized EventLoop next() {
    if (turn == loops.size()) {
      ThreadFactory factory = this::newThread;
      loops.add(
          leavingNoTrace(() -> new SingleThreadIoEventLoop(null, factory, transport.ioHandlers())));
    }
    EventLoop loop = loops.get(turn);
    turn = (turn + 1) % size;
    return loop;
  }

  /** Returns when the threads have ended. */
  @SuppressWarnings("FutureReturnValueIgnored") // Listening to it would wake the global executor.
  public synchronized void shutDown() {
    loops.forEach(loop -> loop.shutdownGracefully(0, SHUTDOWN.toNanos(), NANOSECONDS));
    threads.awaitEnd(SHUTDOWN).forEach(name -> LOG.warn("The event loop {} has not ended.", name));
  }

  /** Not of Netty's own class, through which a thread that is kept would keep this bundle. */
  private Thread newThread(Runnable loop) {
    return threads.create(
        Integer.toString(THREAD_NUMBERS.incrementAndGet()),
        () -> FastThreadLocalThread.runWithFastThreadLocal(loop));
  }

  /**
   * Netty's thread-locals would pin this bundle's class loader through a thread that is not ours.
   */
  private static <T> T leavingNoTrace(Supplier<T> call) {
    try {
      return call.get();
    } finally {
      if (!FastThreadLocalThread.currentThreadHasFastThreadLocal()) {
        FastThreadLocal.removeAll();
      }
    }
  }
}

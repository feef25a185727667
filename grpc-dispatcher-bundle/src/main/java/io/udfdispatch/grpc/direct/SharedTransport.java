package io.udfdispatch.grpc.direct;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.grpc.netty.EventLoops;
import org.jspecify.annotations.Nullable;

/** What a factory's dispatchers share. The event loops run only while there is a dispatcher. */
final class SharedTransport {
  private final LoopbackPorts ports = new LoopbackPorts();
  private @Nullable EventLoops loops;
  private int users;

  LoopbackPorts ports() {
    return ports;
  }

  synchronized EventLoops acquire() {
    if (loops == null) {
      loops = new EventLoops();
    }
    users++;
    return loops;
  }

  /** For the last user, returns when the loops' threads have ended. */
  void release() {
    EventLoops unused;
    synchronized (this) {
      if (--users > 0) {
        return;
      }
      unused = requireNonNull(loops);
      loops = null;
    }
    unused.shutDown();
  }
}

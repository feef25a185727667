package io.udfdispatch.manager.session;

import io.udfdispatch.api.DispatcherInfo;
import io.udfdispatch.api.InputSource;
import io.udfdispatch.api.Outcome;
import io.udfdispatch.api.WorkerSession;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.util.Optional;

/**
 * The session as its caller holds it. Nothing else refers to it, so the garbage collector can tell
 * when the caller has forgotten it. The fences keep it reachable during a call that waits.
 */
final class SessionHandle implements WorkerSession {
  private final Session session;
  private final Runnable onClosed;

  SessionHandle(Session session, Runnable onClosed) {
    this.session = session;
    this.onClosed = onClosed;
  }

  @Override
  public Optional<ByteBuffer> pull(InputSource input) {
    try {
      return session.pull(input);
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  @Override
  public Optional<ByteBuffer> initData() {
    try {
      return session.initData();
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  @Override
  public void cancel() {
    session.cancel();
  }

  @Override
  public Optional<Outcome> outcome() {
    return session.outcome();
  }

  @Override
  public DispatcherInfo dispatcher() {
    return session.dispatcher();
  }

  @Override
  public void close() {
    try {
      onClosed.run();
      session.close();
    } finally {
      Reference.reachabilityFence(this);
    }
  }
}

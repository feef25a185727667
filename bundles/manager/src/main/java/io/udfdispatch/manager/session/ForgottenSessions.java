package io.udfdispatch.manager.session;

import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.support.Threads;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Ends the sessions that their callers can no longer reach, and so will never close. It is no
 * {@link java.lang.ref.Cleaner}, whose thread could not be ended with the manager. Thread-safe.
 */
public final class ForgottenSessions implements AutoCloseable {
  private static final long LINGER_MILLIS = 1000;

  private final Threads threads;
  private final ReferenceQueue<WorkerSession> unreachable = new ReferenceQueue<>();

  // Guarded by this.
  private final Map<Session, Watch> unclosed = new HashMap<>();
  private @Nullable Thread watcher;
  private boolean closed;

  /** Its thread, one of these, exists only while there is a session to watch. */
  public ForgottenSessions(Threads threads) {
    this.threads = threads;
  }

  /** Returns what the caller is to hold. */
  public synchronized WorkerSession watch(Session session) {
    WorkerSession handle = new SessionHandle(session, () -> unwatch(session));
    if (!closed) {
      unclosed.put(session, new Watch(handle, session));
      if (watcher == null) {
        watcher = threads.start("forgotten-sessions", this::run);
      }
    }
    return handle;
  }

  private synchronized void unwatch(Session session) {
    unclosed.remove(session);
  }

  private void run() {
    try {
      do {
        Reference<?> found = unreachable.remove(LINGER_MILLIS);
        if (found instanceof Watch watch) {
          unwatch(watch.session);
          watch.session.abandon();
        }
      } while (isNeeded());
    } catch (InterruptedException closing) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized boolean isNeeded() {
    if (unclosed.isEmpty()) {
      watcher = null;
    }
    return watcher != null;
  }

  @Override
  public synchronized void close() {
    closed = true;
    unclosed.clear();
    if (watcher != null) {
      watcher.interrupt();
    }
  }

  private final class Watch extends PhantomReference<WorkerSession> {
    private final Session session;

    Watch(WorkerSession handle, Session session) {
      super(handle, unreachable);
      this.session = session;
    }
  }
}

package io.udfdispatch.worker.run;

import com.google.protobuf.ByteString;
import io.udfdispatch.support.Deadline;
import io.udfdispatch.worker.cleanup.SharedJvm;
import io.udfdispatch.worker.load.LoadedFunction;
import io.udfdispatch.worker.load.Parameters;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import org.apache.spark.udf.worker.Init;
import org.jspecify.annotations.Nullable;

/**
 * The functions that stay from one session to the next. To the {@link SharedJvm}, each is one long
 * function. Thread-safe, and no user's code runs under its lock.
 */
public final class KeptFunctions {
  private static final int MOST_KEPT = 4;
  private static final long POLL_MILLIS = 50;
  private static final Duration CLOSING_AT_EXIT = Duration.ofSeconds(5);

  /** Sessions with equal keys may share one function. */
  record Key(String name, ByteString digest, Map<String, String> parameters) {
    static Key of(Init init) {
      try {
        MessageDigest digest = MessageDigest.getInstance("SHA-256");
        init.getUdf().getPayload().asReadOnlyByteBufferList().forEach(digest::update);
        return new Key(
            init.getUdf().getName(),
            ByteString.copyFrom(digest.digest()),
            Parameters.in(init.getSessionConfMap()));
      } catch (NoSuchAlgorithmException impossible) {
        throw new IllegalStateException(impossible);
      }
    }

    /** Whether this is another version of the other's file or class. */
    boolean replaces(Key other) {
      return name.equals(other.name)
          && !Set.of("", "unnamed").contains(name)
          && !digest.equals(other.digest);
    }
  }

  /** One function, which has no instance while it is being constructed. */
  static final class Entry {
    final Key key;
    final LoadedFunction loaded;
    volatile @Nullable Object instance;
    private int sessions = 1;

    private Entry(Key key, LoadedFunction loaded) {
      this.key = key;
      this.loaded = loaded;
    }
  }

  private final SharedJvm jvm;

  /** The least recently used first. */
  private final Map<Key, Entry> entries = new LinkedHashMap<>();

  /** Made here, so that it is not taken for a function's own hook. */
  private final Thread exitHook = new Thread(this::closeAtExit, "udf-kept-functions");

  private boolean hasExitHook;

  public KeptFunctions(SharedJvm jvm) {
    this.jvm = jvm;
  }

  /** Lets a plain function skip the work of a key. */
  synchronized boolean isEmpty() {
    return entries.isEmpty();
  }

  /**
   * Takes the function that has this key, once it is constructed. If there is none and the caller
   * has loaded it, the caller is to construct it. Give the entry to {@link #leave}.
   */
  synchronized Optional<Entry> join(
      Key key, @Nullable LoadedFunction loaded, BooleanSupplier isStopped)
      throws InterruptedException {
    while (entries.containsKey(key) && entries.get(key).instance == null) {
      if (isStopped.getAsBoolean()) {
        throw new CancellationException("The session has stopped");
      }
      wait(POLL_MILLIS);
    }
    Entry entry = entries.remove(key);
    if (entry != null) {
      entry.sessions++;
    } else if (loaded != null) {
      entry = new Entry(key, loaded);
      jvm.enter();
      if (!hasExitHook) {
        hasExitHook = true;
        Runtime.getRuntime().addShutdownHook(exitHook);
      }
    } else {
      return Optional.empty();
    }
    entries.put(key, entry);
    return Optional.of(entry);
  }

  /** Returns whether the function is now the caller's own, to be ended as any other. */
  synchronized boolean leave(Entry entry, boolean stays) {
    if (!stays || entry.instance == null) {
      entries.remove(entry.key, entry);
    }
    notifyAll();
    boolean ends = --entry.sessions == 0 && entries.get(entry.key) != entry;
    // Either the session or the entry has stopped being a function, and the other one goes on.
    jvm.leaveToOthers();
    return ends;
  }

  /**
   * Before a session: ends the idle functions that are outdated or too many, and all others if they
   * have changed a default of the JVM, which the session's own must not see.
   *
   * @param takesAny false for a session that expects a new instance of a plain class
   */
  void makeRoomFor(Key key, boolean takesAny) {
    boolean hasChanges = jvm.hasChangedDefaults();
    List<Entry> ending = new ArrayList<>();
    synchronized (this) {
      for (Entry entry : List.copyOf(entries.values())) {
        boolean isSurplus = entries.size() > MOST_KEPT - (entries.containsKey(key) ? 0 : 1);
        if (entry.key.equals(key)
            ? !takesAny && !entry.loaded.isKept()
            : entry.sessions == 0 && (hasChanges || isSurplus || key.replaces(entry.key))) {
          entries.remove(entry.key);
          // One that is in use ends with its last session.
          if (entry.sessions == 0) {
            ending.add(entry);
          }
        }
      }
    }
    for (Entry entry : ending) {
      close(entry);
      jvm.finish(entry.loaded.loader(), () -> false);
      jvm.leave(false);
    }
  }

  private void closeAtExit() {
    List<Entry> idle;
    synchronized (this) {
      idle = entries.values().stream().filter(entry -> entry.sessions == 0).toList();
      entries.values().removeAll(idle);
    }
    Thread closing =
        new Thread(() -> idle.forEach(KeptFunctions::close), "udf-kept-functions-close");
    closing.start();
    var unused = Deadline.after(CLOSING_AT_EXIT).join(closing);
  }

  /** No session is left that could report a failure. */
  private static void close(Entry entry) {
    Thread thread = Thread.currentThread();
    ClassLoader ours = thread.getContextClassLoader();
    thread.setContextClassLoader(entry.loaded.loader());
    try {
      if (entry.instance instanceof AutoCloseable closeable) {
        closeable.close();
      }
    } catch (Throwable thrown) {
      System.err.println("udf-worker: closing a kept function failed:\n" + Traceback.of(thrown));
    } finally {
      thread.setContextClassLoader(ours);
    }
  }
}

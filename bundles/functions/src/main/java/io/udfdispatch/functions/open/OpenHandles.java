package io.udfdispatch.functions.open;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.functions.FunctionHandle;
import io.udfdispatch.functions.calls.Handle;
import io.udfdispatch.functions.calls.Terms;
import io.udfdispatch.functions.calls.Watch;
import io.udfdispatch.support.Deadline;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/** The handles of one owner. One that is forgotten and idle needs no closing. Thread-safe. */
final class OpenHandles {
  /** For all their calls together, when the owner stops. */
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private final Set<Watch> handles = Collections.newSetFromMap(new WeakHashMap<>());
  private boolean isClosed;

  synchronized <I extends @Nullable Object, O extends @Nullable Object> FunctionHandle<I, O> open(
      Terms terms) {
    if (isClosed) {
      throw UdfException.of(
          Kind.UNAVAILABLE, "The service Functions has stopped. Get the new one.");
    }
    Handle<I, O> handle = new Handle<>(terms);
    handles.add(handle.watch());
    return handle;
  }

  void close() {
    List<Watch> open;
    synchronized (this) {
      isClosed = true;
      open = List.copyOf(handles);
    }
    open.forEach(Watch::beginClosing);
    Deadline end = Deadline.after(PATIENCE);
    open.forEach(handle -> handle.close(end));
  }
}

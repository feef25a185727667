package io.udfdispatch.grpc.remote;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.grpc.call.WorkerChannel;
import io.udfdispatch.spi.EngineEvent;
import io.udfdispatch.spi.ForwardingStream;
import io.udfdispatch.spi.StreamListener;
import io.udfdispatch.spi.StreamOptions;
import io.udfdispatch.spi.WorkerStream;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A session's stream: nothing while it waits, and then an Execute call. */
final class RemoteStream implements ForwardingStream {
  private final StreamOptions options;
  private final StreamListener listener;
  private final Consumer<RemoteStream> onClose;
  private volatile @Nullable WorkerStream call;
  private volatile boolean sentFunction;
  private boolean closed;

  RemoteStream(StreamOptions options, StreamListener listener, Consumer<RemoteStream> onClose) {
    this.options = options;
    this.listener = listener;
    this.onClose = onClose;
  }

  StreamOptions options() {
    return options;
  }

  StreamListener listener() {
    return listener;
  }

  boolean hasSentFunction() {
    return sentFunction;
  }

  /** Ends the wait, unless the stream has been closed. */
  void begin(WorkerChannel worker) {
    synchronized (this) {
      if (closed) {
        return;
      }
      call = worker.execute(options, listener);
    }
    listener.onReady();
  }

  @Override
  public WorkerStream delegate() {
    return requireNonNull(call);
  }

  @Override
  public void send(EngineEvent event) {
    if (event instanceof EngineEvent.Init) {
      sentFunction = true;
    }
    delegate().send(event);
  }

  /** A remote worker prints to its own log. This may be asked before there is a call. */
  @Override
  public String lastOutput() {
    return "";
  }

  @Override
  public void close(Ending ending) {
    WorkerStream begun;
    synchronized (this) {
      closed = true;
      begun = call;
    }
    if (begun != null) {
      begun.close(ending);
    }
    onClose.accept(this);
  }
}

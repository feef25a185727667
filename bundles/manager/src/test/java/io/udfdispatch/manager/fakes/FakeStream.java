package io.udfdispatch.manager.fakes;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.spi.BatchBuffer;
import io.udfdispatch.spi.EngineEvent;
import io.udfdispatch.spi.StreamListener;
import io.udfdispatch.spi.StreamOptions;
import io.udfdispatch.spi.WorkerEvent;
import io.udfdispatch.spi.WorkerStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * A stream whose worker is the test. It records what it is told, and any breach of the contract.
 */
public class FakeStream implements WorkerStream {
  public final StreamOptions options;
  public final StreamListener listener;
  public final List<EngineEvent> sent = new CopyOnWriteArrayList<>();
  public final List<byte[]> batches = new CopyOnWriteArrayList<>();
  public final List<Ending> endings = new CopyOnWriteArrayList<>();
  public final List<String> breaches = new CopyOnWriteArrayList<>();
  public final AtomicInteger requests = new AtomicInteger();
  public final AtomicInteger buffersOut = new AtomicInteger();

  public volatile String printed = "";
  public volatile String stack = "";

  /** What the worker does on each event. */
  public volatile Consumer<EngineEvent> worker = event -> {};

  private final AtomicBoolean inCall = new AtomicBoolean();

  public FakeStream(StreamOptions options, StreamListener listener) {
    this.options = options;
    this.listener = listener;
  }

  @Override
  public BatchBuffer allocate(int size) {
    return buffer(new byte[size]);
  }

  @Override
  public void send(EngineEvent event) {
    exclusively(
        () -> {
          if (event instanceof EngineEvent.Data data) {
            batches.add(data.batch().bytes().array().clone());
            data.batch().release();
          }
          sent.add(event);
          worker.accept(event);
        });
  }

  @Override
  public void request() {
    exclusively(requests::incrementAndGet);
  }

  @Override
  public void printStack() {
    exclusively(() -> printed += stack);
  }

  @Override
  public void close(Ending ending) {
    exclusively(() -> endings.add(ending));
  }

  @Override
  public String lastOutput() {
    return printed;
  }

  private void exclusively(Runnable call) {
    if (!endings.isEmpty()) {
      breaches.add("a call after close");
    }
    if (!inCall.compareAndSet(false, true)) {
      breaches.add("overlapping calls");
    }
    try {
      call.run();
    } finally {
      inCall.set(false);
    }
  }

  /** The events so far, such as "Init Data Finish". */
  public String transcript() {
    return sent.stream().map(e -> e.getClass().getSimpleName()).collect(Collectors.joining(" "));
  }

  /** Makes the worker answer a Cancel at once. */
  public FakeStream answeringCancel() {
    worker =
        event -> {
          if (event instanceof EngineEvent.Cancel) {
            cancelled();
          }
        };
    return this;
  }

  public void initialized() {
    listener.onEvent(new WorkerEvent.Initialized(Optional.empty(), Optional.empty()));
  }

  public void data(String text) {
    requests.decrementAndGet();
    listener.onEvent(new WorkerEvent.Data(buffer(text.getBytes(UTF_8))));
  }

  public void failed(String message) {
    listener.onEvent(new WorkerEvent.Failed(UdfException.of(Kind.FUNCTION, message)));
  }

  public void finished() {
    listener.onEvent(new WorkerEvent.Finished(Map.of(), Optional.empty(), Optional.empty()));
  }

  public void cancelled() {
    listener.onEvent(new WorkerEvent.Cancelled(Map.of(), Optional.empty()));
  }

  /** A buffer that is wiped on release, so that a use after that shows. */
  private BatchBuffer buffer(byte[] bytes) {
    buffersOut.incrementAndGet();
    AtomicBoolean released = new AtomicBoolean();
    return new BatchBuffer() {
      @Override
      public ByteBuffer bytes() {
        return ByteBuffer.wrap(bytes);
      }

      @Override
      public void release() {
        if (released.getAndSet(true)) {
          breaches.add("a buffer released twice");
        }
        Arrays.fill(bytes, (byte) '#');
        buffersOut.decrementAndGet();
      }
    };
  }
}

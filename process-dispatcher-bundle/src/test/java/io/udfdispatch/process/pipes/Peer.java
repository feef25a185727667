package io.udfdispatch.process.pipes;

import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.frames.Frame;
import io.udfdispatch.frames.FrameKind;
import io.udfdispatch.frames.FrameReader;
import io.udfdispatch.frames.FrameWriter;
import io.udfdispatch.frames.Growth;
import io.udfdispatch.frames.Hello;
import io.udfdispatch.spi.BatchBuffer;
import io.udfdispatch.spi.EngineEvent;
import io.udfdispatch.spi.StreamListener;
import io.udfdispatch.spi.StreamOptions;
import io.udfdispatch.spi.WorkerEvent;
import io.udfdispatch.spi.WorkerStream;
import io.udfdispatch.supervisor.StandardStreams;
import io.udfdispatch.support.Threads;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** The worker's end of a connection, over real pipes, for a test to play frame by frame. */
final class Peer implements AutoCloseable, StandardStreams {
  static final int MEMORY = 4 << 20;
  static final int MAX_MESSAGE = 8 << 20;

  /** A UdfResponse with an empty InitResponse. */
  static final byte[] INITIALIZED = {0x0a, 2, 0x0a, 0};

  final ByteBuffer memory = ByteBuffer.allocateDirect(MEMORY);
  final AtomicInteger memoryCloses = new AtomicInteger();
  final PipeConnection connection;
  private final Threads threads = new Threads("test");
  private final Pipe stdin = Pipe.open();
  private final Pipe stdout = Pipe.open();
  private final FrameReader in = new FrameReader(Channels.newInputStream(stdin.source()));
  private final FrameWriter out = new FrameWriter(Channels.newOutputStream(stdout.sink()));

  Peer() throws IOException {
    Mapping mapping =
        new Mapping() {
          @Override
          public ByteBuffer bytes() {
            return memory;
          }

          @Override
          public int size() {
            return memory.capacity();
          }

          @Override
          public int growthBytes() {
            return 0;
          }

          @Override
          public Optional<Growth> growth() {
            return Optional.empty();
          }

          @Override
          public String path() {
            return "/memory";
          }

          @Override
          public void close(int keptFrom, int keptTo) {
            memoryCloses.incrementAndGet();
          }
        };
    connection = new PipeConnection(this, () -> Optional.of(mapping), threads);
  }

  Peer connect(boolean acceptMemory) throws IOException {
    return connect(acceptMemory ? Hello.MEMORY_ACCEPTED : Map.of());
  }

  Peer connect(Map<String, String> answer) throws IOException {
    CompletableFuture<?> connected = connection.connect().toCompletableFuture();
    assertThat(Hello.read(in).orElseThrow().values()).containsEntry(Hello.MEMORY_PATH, "/memory");
    send(Hello.frame(answer));
    connected.join();
    return this;
  }

  @Override
  public OutputStream stdin() {
    return Channels.newOutputStream(stdin.sink());
  }

  @Override
  public InputStream stdout() {
    return Channels.newInputStream(stdout.source());
  }

  void send(Frame... frames) throws IOException {
    for (Frame frame : frames) {
      out.write(frame);
    }
    out.flush();
  }

  Frame next() throws IOException {
    return in.read(in.next().orElseThrow());
  }

  /** What the host sends before a Heartbeat, which is answered once this end has been heard. */
  List<Frame> untilHeartbeat() throws IOException {
    CompletableFuture<?> answer = connection.heartbeat().toCompletableFuture();
    List<Frame> frames = new ArrayList<>();
    Frame frame = next();
    for (; frame.kind() != FrameKind.MANAGE; frame = next()) {
      frames.add(frame);
    }
    send(new Frame(FrameKind.MANAGE, frame.stream(), ByteBuffer.wrap(new byte[] {0x0a, 0})));
    answer.join();
    return frames;
  }

  /** All that the host says in answer to what has been sent so far, if it is urgent. */
  List<Frame> answers() throws IOException {
    List<Frame> frames = untilHeartbeat();
    frames.addAll(untilHeartbeat());
    return frames;
  }

  void exit() throws IOException {
    stdout.sink().close();
    stdin.source().close();
  }

  @Override
  public void close() throws IOException {
    connection.close();
    exit();
    assertThat(threads.awaitEnd(Duration.ofSeconds(30))).isEmpty();
  }

  /** One stream, with what its listener has heard. */
  final class Call implements StreamListener, StreamOptions {
    final BlockingQueue<Object> heard = new LinkedBlockingQueue<>();
    final AtomicInteger sent = new AtomicInteger();
    final WorkerStream stream = connection.open(this, this);

    BatchBuffer sendBatch(int size) {
      BatchBuffer batch = stream.allocate(size);
      stream.send(new EngineEvent.Data(batch));
      return batch;
    }

    <T> T hear(Class<T> type) throws InterruptedException {
      Object next = heard.poll(30, TimeUnit.SECONDS);
      assertThat(next).isInstanceOf(type);
      return type.cast(next);
    }

    BatchBuffer pull() throws InterruptedException {
      stream.request();
      return hear(WorkerEvent.Data.class).batch();
    }

    @Override
    public void onReady() {}

    @Override
    public void onEvent(WorkerEvent event) {
      heard.add(event);
    }

    @Override
    public void onSent(int bytes) {
      sent.incrementAndGet();
    }

    @Override
    public void onWorkerGone() {}

    @Override
    public void onEnd() {
      heard.add("end");
    }

    @Override
    public void onFailure(UdfException failure) {
      heard.add(failure);
    }

    @Override
    public WorkerScope scope() {
      return WorkerScope.DEFAULT;
    }

    @Override
    public String function() {
      return "f";
    }

    @Override
    public int maxMessageBytes() {
      return MAX_MESSAGE;
    }
  }
}

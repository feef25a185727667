package io.udfdispatch.process.pipes;

import io.udfdispatch.api.Udf;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.frames.Frame;
import io.udfdispatch.frames.FrameException;
import io.udfdispatch.frames.FrameKind;
import io.udfdispatch.frames.FrameReader;
import io.udfdispatch.frames.FrameWriter;
import io.udfdispatch.frames.Hello;
import io.udfdispatch.frames.SpareArrays;
import io.udfdispatch.protocol.ExecuteCodec;
import io.udfdispatch.protocol.ManageCodec;
import io.udfdispatch.spi.BatchBuffer;
import io.udfdispatch.spi.EngineEvent;
import io.udfdispatch.spi.StreamListener;
import io.udfdispatch.spi.StreamOptions;
import io.udfdispatch.spi.WorkerStream;
import io.udfdispatch.supervisor.StandardStreams;
import io.udfdispatch.supervisor.WorkerConnection;
import io.udfdispatch.support.Threads;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The pipes to one worker, the two threads that work them, and the streams and calls on them. */
final class PipeConnection implements WorkerConnection {
  private static final Logger LOG = LoggerFactory.getLogger(PipeConnection.class);

  private final StandardStreams pipes;
  private final Supplier<Optional<Mapping>> mappings;
  private final Threads threads;
  private final Outbox outbox = new Outbox();
  private final SpareArrays inputArrays = new SpareArrays();
  private final CompletableFuture<@Nullable Void> connected = new CompletableFuture<>();
  private final CompletableFuture<@Nullable Void> closed = new CompletableFuture<>();
  private final Map<Integer, PipeStream> streams = new ConcurrentHashMap<>();
  private final Map<Integer, CompletableFuture<ByteBuffer>> calls = new HashMap<>();

  /** Null unless the worker has accepted shared memory. */
  private volatile @Nullable SharedBatches memory;

  private volatile boolean dividesWindow;

  private @Nullable UdfException failure;
  private boolean failedUnused;
  private int lastStream;
  private int lastCall;

  PipeConnection(StandardStreams pipes, Supplier<Optional<Mapping>> mappings, Threads threads) {
    this.pipes = pipes;
    this.mappings = mappings;
    this.threads = threads;
  }

  @Override
  public String address() {
    return "stdio";
  }

  @Override
  public CompletionStage<?> connect() {
    threads.start("stdin", this::write);
    threads.start("stdout", this::read);
    loadProtobuf();
    return connected;
  }

  /**
   * The first message of a JVM takes some 60 ms, which are better spent while the worker starts.
   * For later workers, this takes microseconds.
   */
  private static void loadProtobuf() {
    Udf sample = Udf.builder("sample", new byte[0]).sessionConf("key", "value").build();
    var unused = ExecuteCodec.encode(new EngineEvent.Init(sample, false));
  }

  private void write() {
    try (OutputStream stdin = pipes.stdin()) {
      outbox.drainTo(new FrameWriter(stdin));
    } catch (IOException e) {
      // The worker has gone. The reader says so, after it has passed on what the worker sent last.
      LOG.debug("A worker's stdin has closed.", e);
    } catch (InterruptedException | RuntimeException | Error e) {
      failAll(fault(e));
    } finally {
      outbox.close();
    }
  }

  private void read() {
    InputStream stdout = pipes.stdout();
    SharedBatches offered = null;
    try {
      offered = mappings.get().map(mapping -> new SharedBatches(mapping, outbox)).orElse(null);
      outbox.addUrgent(Hello.frame(offered == null ? Map.of() : offered.offer()));
      FrameReader frames = new FrameReader(stdout);
      Optional<Hello> hello = Hello.read(frames);
      if (hello.isPresent()) {
        if (hello.get().acceptsMemory()) {
          if (offered != null && hello.get().acceptsGrowth()) {
            offered.allowGrowth();
          }
          memory = offered;
        } else if (offered != null) {
          offered.close();
          offered = null;
        }
        serve(hello.get(), frames);
      }
      failAll(UdfException.of(Kind.TRANSPORT, "The worker closed its stdout."));
    } catch (FrameException e) {
      failAll(violation(e));
    } catch (IOException e) {
      failAll(
          UdfException.of(Kind.TRANSPORT, "The worker's stdout broke: " + e.getMessage() + "."));
    } catch (RuntimeException | Error e) {
      failAll(fault(e));
    } finally {
      discardRest(stdout);
      if (offered != null) {
        // Only after the close: a worker that touched the memory once it is freed would die of
        // SIGBUS.
        var unused = closed.thenRun(offered::close);
      }
    }
  }

  private void serve(Hello hello, FrameReader frames) throws IOException {
    if (hello.version() != Hello.VERSION) {
      throw new FrameException(
          "chose version %s of the frames, but this host speaks only version %s"
              .formatted(hello.version(), Hello.VERSION));
    }
    dividesWindow = hello.hasDivisibleCredit();
    // Created before the connection is reported, so that a class that fails to load still lets an
    // older version of the bundle take the session.
    Receiver receiver = new Receiver(frames, this, outbox, memory);
    connected.complete(null);
    receiver.run();
  }

  /** A worker that is being ended must not be stuck in a write. */
  private static void discardRest(InputStream stdout) {
    try (stdout) {
      stdout.transferTo(OutputStream.nullOutputStream());
    } catch (IOException e) {
      LOG.debug("A worker's stdout has closed.", e);
    }
  }

  private static UdfException violation(FrameException breach) {
    return UdfException.of(
        Kind.PROTOCOL,
        "The worker broke the frame format: it %s. Its stdout is for frames alone, and prints belong on stderr."
            .formatted(breach.getMessage()));
  }

  private static UdfException fault(Throwable thrown) {
    return UdfException.builder(Kind.DISPATCHER, "The host failed on a worker's pipes: " + thrown)
        .cause(thrown)
        .build();
  }

  @Override
  public WorkerStream open(StreamOptions options, StreamListener listener) {
    failIfMemoryIsUsedUp();
    PipeStream stream;
    UdfException earlier;
    boolean unused;
    synchronized (this) {
      stream = new PipeStream(++lastStream, this, outbox, options, listener);
      streams.put(lastStream, stream);
      outbox.addLazily(Frame.of(FrameKind.OPEN, lastStream));
      earlier = failure;
      unused = failedUnused;
    }
    if (earlier != null) {
      // A connection that an earlier session broke gives a TRANSPORT failure, so that this session
      // is retried on a new worker. One that broke before any session would break again, so its
      // failure stands.
      boolean lasting = unused || earlier.kind() == Kind.DISPATCHER;
      stream.fail(lasting ? earlier : UdfException.of(Kind.TRANSPORT, earlier.summary()));
    }
    return stream;
  }

  /**
   * A batch that is on loan when another thread closes its session may never be released. A worker
   * that has lost most of its shared memory that way would stay slow, so its next session gets a
   * new worker.
   */
  private void failIfMemoryIsUsedUp() {
    SharedBatches shared = memory;
    if (shared != null && streams.isEmpty() && shared.isOutputMostlyLent()) {
      LOG.info("A worker is replaced, since sessions that have ended hold its shared memory.");
      failAll(UdfException.of(Kind.TRANSPORT, "The worker's shared memory is used up."));
    }
  }

  /** How many streams divide one window of credit. A stream may ask under its own lock. */
  int windowShares() {
    return dividesWindow ? streams.size() : 1;
  }

  BatchBuffer allocate(int size) {
    SharedBatches shared = memory;
    return (shared == null ? Optional.<BatchBuffer>empty() : shared.allocate(size))
        .orElseGet(() -> HeapBatch.allocate(size, inputArrays));
  }

  /** Null for a stream that has been closed. */
  synchronized @Nullable PipeStream stream(int id) throws FrameException {
    if (id == 0 || Integer.compareUnsigned(id, lastStream) > 0) {
      throw new FrameException(
          "sent a frame on stream " + Integer.toUnsignedString(id) + ", which was never opened");
    }
    return streams.get(id);
  }

  synchronized void forget(int stream) {
    streams.remove(stream);
  }

  @Override
  public CompletionStage<Map<String, String>> heartbeat() {
    return manage(ManageCodec.heartbeat()).thenApply(ManageCodec::heartbeatAnswer);
  }

  @Override
  public CompletionStage<?> shutdown(String reason) {
    return manage(ManageCodec.shutdown(reason)).thenApply(ManageCodec::shutdownAnswer);
  }

  private synchronized CompletableFuture<ByteBuffer> manage(ByteBuffer request) {
    if (failure != null) {
      return CompletableFuture.failedFuture(failure);
    }
    CompletableFuture<ByteBuffer> answer = new CompletableFuture<>();
    calls.put(++lastCall, answer);
    outbox.addUrgent(new Frame(FrameKind.MANAGE, lastCall, request));
    return answer;
  }

  void onAnswer(Frame answer) throws FrameException {
    CompletableFuture<ByteBuffer> call;
    synchronized (this) {
      call = calls.remove(answer.stream());
      if (call == null && failure == null) {
        throw new FrameException("answered a MANAGE call that was not waiting");
      }
    }
    if (call != null) {
      call.complete(answer.body());
    }
  }

  @Override
  public void close() {
    try {
      failAll(UdfException.of(Kind.TRANSPORT, "The connection to the worker was closed."));
    } finally {
      closed.complete(null);
    }
  }

  /** Fails all that is open. The worker's stdin then ends, on which it exits. */
  private void failAll(UdfException reason) {
    List<PipeStream> open;
    List<CompletableFuture<ByteBuffer>> unanswered;
    synchronized (this) {
      if (failure != null) {
        return;
      }
      failure = reason;
      failedUnused = lastStream == 0;
      open = List.copyOf(streams.values());
      unanswered = List.copyOf(calls.values());
      calls.clear();
    }
    boolean wasConnected = !connected.completeExceptionally(reason);
    if (wasConnected && open.isEmpty() && reason.kind() != Kind.TRANSPORT) {
      LOG.warn("An idle worker is lost. {}", reason.summary());
    }
    try {
      open.forEach(stream -> stream.fail(reason));
      unanswered.forEach(call -> call.completeExceptionally(reason));
    } finally {
      outbox.close();
    }
  }
}

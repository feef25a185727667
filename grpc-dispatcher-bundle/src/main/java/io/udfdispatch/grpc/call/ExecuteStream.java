package io.udfdispatch.grpc.call;

import static java.util.Objects.requireNonNull;

import io.grpc.Attributes;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.protocol.ExecuteCodec;
import io.udfdispatch.spi.BatchBuffer;
import io.udfdispatch.spi.EngineEvent;
import io.udfdispatch.spi.StreamListener;
import io.udfdispatch.spi.StreamOptions;
import io.udfdispatch.spi.WorkerEvent;
import io.udfdispatch.spi.WorkerStream;
import io.udfdispatch.transport.OutboundMessage;
import io.udfdispatch.transport.RawMethods;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.RejectedExecutionException;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * A worker stream over the Execute call.
 *
 * <p>gRPC buffers whatever it is given, so events wait here until the call is ready for them. That
 * is what lets the manager count the bytes in flight, and a Cancel overtake them.
 */
final class ExecuteStream implements WorkerStream {
  /** How much gRPC may hold unwritten, so that the socket never idles between two messages. */
  private static final int READY_THRESHOLD = 256 << 10;

  /** Control messages carry tracebacks and schemas, however small batches have to be. */
  private static final int SMALLEST_INBOUND_LIMIT = CallFailures.STOCK_LIMIT;

  /**
   * Once gRPC has refused a message for its size, it logs each frame of it that still arrives, by
   * the hundred, to stderr. The field keeps the logger, and so its level, from being collected.
   */
  private static final Logger FRAME_LOG = Logger.getLogger("io.grpc.internal.AbstractClientStream");

  static {
    if (FRAME_LOG.getLevel() == null) {
      FRAME_LOG.setLevel(Level.WARNING);
    }
  }

  private final WorkerChannel worker;
  private final StreamOptions options;
  private final StreamListener listener;
  private final int inboundLimit;
  private final CallFailures failures;
  private final Queue<EngineEvent> unsent = new ArrayDeque<>();
  private @Nullable ClientCall<InputStream, InputStream> call;
  private boolean closed;

  ExecuteStream(WorkerChannel worker, StreamOptions options, StreamListener listener) {
    this.worker = worker;
    this.options = options;
    this.listener = listener;
    long limit = (long) options.maxMessageBytes() + ExecuteCodec.DATA_OVERHEAD;
    inboundLimit = (int) Math.max(SMALLEST_INBOUND_LIMIT, Math.min(limit, Integer.MAX_VALUE));
    failures = new CallFailures(options, inboundLimit);
  }

  void start() {
    onLoop(
        () -> {
          CallOptions callOptions =
              CallOptions.DEFAULT
                  .withMaxInboundMessageSize(inboundLimit)
                  .withOnReadyThreshold(READY_THRESHOLD);
          call = worker.startCall(RawMethods.EXECUTE, callOptions, new Receiver());
        });
  }

  @Override
  public BatchBuffer allocate(int size) {
    return worker.buffers().allocate(size);
  }

  @Override
  public void send(EngineEvent event) {
    onLoop(
        () -> {
          if (event instanceof EngineEvent.Init || event instanceof EngineEvent.Cancel) {
            // Nothing is queued before Init, and what is queued before Cancel is of no more use.
            discardUnsent();
            write(event);
          } else {
            unsent.add(event);
            flush();
          }
        });
  }

  @Override
  public void request() {
    onLoop(() -> call().request(1));
  }

  @Override
  public void close(Ending ending) {
    onLoop(
        () -> {
          closed = true;
          discardUnsent();
          if (ending == Ending.CLEAN) {
            call().halfClose();
          } else if (call != null) {
            call.cancel("The session has failed.", null);
          }
        });
  }

  private void flush() {
    while (!unsent.isEmpty() && call().isReady()) {
      write(unsent.remove());
    }
  }

  private void write(EngineEvent event) {
    List<ByteBuffer> pieces = ExecuteCodec.encode(event);
    if (event instanceof EngineEvent.Data data) {
      int size = data.batch().bytes().remaining();
      transmit(new OutboundMessage(pieces, data.batch()::release));
      listener.onSent(size);
      return;
    }
    transmit(new OutboundMessage(pieces, () -> {}));
    if (event instanceof EngineEvent.PayloadChunk chunk) {
      listener.onSent(chunk.bytes().remaining());
    }
  }

  private void transmit(OutboundMessage message) {
    failures.noteSent(message.available());
    call().sendMessage(message);
  }

  private void discardUnsent() {
    for (EngineEvent event = unsent.poll(); event != null; event = unsent.poll()) {
      if (event instanceof EngineEvent.Data data) {
        data.batch().release();
      }
    }
  }

  private ClientCall<InputStream, InputStream> call() {
    return requireNonNull(call, "The call could not be started.");
  }

  private void onLoop(Runnable task) {
    try {
      worker.loop().execute(() -> guarded(task));
    } catch (RejectedExecutionException e) {
      listener.onFailure(UdfException.of(Kind.UNAVAILABLE, "The gRPC dispatcher has stopped."));
    }
  }

  /**
   * The event loop and gRPC would only log what a task throws, and the session would wait for ever.
   */
  private void guarded(Runnable task) {
    try {
      task.run();
    } catch (UdfException e) {
      listener.onFailure(e);
    } catch (RuntimeException | Error e) {
      String summary = "The gRPC stream of " + options.function() + " failed in the host: " + e;
      listener.onFailure(UdfException.builder(Kind.DISPATCHER, summary).cause(e).build());
    }
  }

  private final class Receiver extends ClientCall.Listener<InputStream> {
    @Override
    public void onReady() {
      // Not from inside gRPC's own callback: a write there can arrive back here, and overtake.
      onLoop(ExecuteStream.this::flush);
    }

    @Override
    public void onMessage(InputStream message) {
      if (!closed) {
        guarded(() -> receive(message));
      }
    }

    private void receive(InputStream message) {
      Optional<WorkerEvent> event;
      try {
        event = ExecuteCodec.decode(worker.buffers().read(message));
      } catch (IOException | StatusRuntimeException e) {
        // gRPC measures a compressed message only as it is read.
        throw failures.explain(Status.fromThrowable(e));
      } catch (UdfException e) {
        throw failures.unreadable(e);
      }
      // gRPC's own check leaves room for framing and for control messages, so it is not exact.
      if (event.orElse(null) instanceof WorkerEvent.Data data
          && data.batch().bytes().remaining() > options.maxMessageBytes()) {
        int size = data.batch().bytes().remaining();
        data.batch().release();
        throw failures.outputTooLarge(size);
      }
      if (event.orElse(null) instanceof WorkerEvent.Initialized) {
        failures.noteAllRead();
      }
      event.ifPresent(listener::onEvent);
      if (!(event.orElse(null) instanceof WorkerEvent.Data)) {
        // Only a batch uses up the manager's request.
        call().request(1);
      }
    }

    @Override
    public void onClose(Status status, Metadata trailers) {
      if (status.isOk()) {
        listener.onEnd();
      } else if (!closed) {
        guarded(() -> listener.onFailure(explain(status)));
      }
    }

    private UdfException explain(Status status) {
      // On a channel that is down, the call is closed from inside its start.
      Attributes connection = call == null ? Attributes.EMPTY : call.getAttributes();
      return worker
          .explainer()
          .explain(status, options.function(), connection)
          .orElseGet(() -> failures.explain(status));
    }
  }
}

package io.udfdispatch.conformance.rules;

import com.google.protobuf.ByteString;
import io.grpc.Metadata;
import io.grpc.Status;
import io.netty.channel.EventLoopGroup;
import io.udfdispatch.conformance.stdio.Frame;
import io.udfdispatch.conformance.stdio.FrameInput;
import io.udfdispatch.conformance.stdio.Kind;
import io.udfdispatch.conformance.stdio.StdioConnection;
import io.udfdispatch.conformance.wire.Wire;
import io.udfdispatch.supervisor.StandardStreams;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.spark.udf.worker.WorkerRequest;
import org.apache.spark.udf.worker.WorkerResponse;

/** Stands for one process that speaks frames. */
final class StdioTestWorker extends TestWorker {
  /** The host's ends of a pair of pipes, and the worker's. */
  record Ends(OutputStream stdin, InputStream stdout, InputStream in, OutputStream out)
      implements StandardStreams {
    static Ends create() throws IOException {
      PipedInputStream in = new PipedInputStream(1 << 20);
      PipedInputStream stdout = new PipedInputStream(1 << 20);
      return new Ends(new PipedOutputStream(in), stdout, in, new PipedOutputStream(stdout));
    }
  }

  final Map<Integer, TestStream> streams = new HashMap<>();
  Optional<TestMemory> memory = Optional.empty();

  private final StdioConnection connection;
  private final Ends ends;
  private final EventLoopGroup loop;

  StdioTestWorker(TestWorkers kind, StdioConnection connection, Ends ends, EventLoopGroup loop) {
    super(kind, loop);
    this.connection = connection;
    this.ends = ends;
    this.loop = loop;
  }

  /** Returns when stdin ends. */
  void read() {
    try (InputStream in = ends.in()) {
      FrameInput frames = new FrameInput(in);
      for (Optional<Frame> next = frames.next(); next.isPresent(); next = frames.next()) {
        Frame frame = next.get();
        loop.execute(() -> receiveUnchecked(frame));
      }
      loop.execute(this::onEndOfStdin);
    } catch (IOException e) {
      loop.execute(this::onBadFrame);
    }
  }

  private void receiveUnchecked(Frame frame) {
    try {
      receive(frame);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void receive(Frame frame) throws IOException {
    TestStream stream = streams.get(frame.stream());
    switch (frame.kind()) {
      case HELLO -> sendHello(frame.body().toStringUtf8());
      case OPEN -> streams.put(frame.stream(), new TestStream(this, frame.stream()));
      case MANAGE -> manage(frame.stream(), WorkerRequest.parseFrom(frame.body()));
      case FREE -> {
        memory.orElseThrow().onFree(frame);
        Map.copyOf(streams).values().forEach(TestStream::flush);
      }
      case SHARED -> {
        if (stream != null) {
          stream.receive(new Frame(Kind.DATA, frame.stream(), memory.orElseThrow().take(frame)));
        } else if (!has(FrameDefect.KEEPS_IGNORED_BATCHES)) {
          memory.orElseThrow().take(frame);
        }
      }
      default -> {
        if (stream != null) {
          stream.receive(frame);
        } else if (has(FrameDefect.DIES_ON_LATE_CREDIT) && frame.kind() == Kind.CREDIT) {
          crash();
        } else if (has(FrameDefect.ANSWERS_LATE_FRAMES)) {
          send(Frame.of(Kind.END, frame.stream()));
        }
      }
    }
  }

  private void sendHello(String text) throws IOException {
    Map<String, String> hello =
        text.lines()
            .map(line -> line.split("=", 2))
            .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
    if (has(FrameDefect.DIES_ON_UNKNOWN_KEYS) && hello.size() > 1) {
      crash();
      return;
    }
    writeIf(FrameDefect.BANNER, "Starting up\n");
    if (has(FrameDefect.NO_HELLO)) {
      send(Frame.of(Kind.END, 1));
    }
    Optional<TestMemory> accepted = lenient() ? Optional.empty() : TestMemory.accept(this, hello);
    String answer =
        (lenient() ? "worker.name=a=b\n" : "")
            + (accepted.isPresent() || has(FrameDefect.ACCEPTS_NO_OFFER) ? "memory=yes\n" : "")
            + ("version=" + (has(FrameDefect.ECHOES_THE_VERSION) ? hello.get("version") : "1"))
            + (has(FrameDefect.HELLO_LACKS_LINE_FEED) ? "" : "\n");
    for (int left = has(FrameDefect.SECOND_HELLO) ? 2 : 1; left > 0; left--) {
      send(new Frame(Kind.HELLO, 0, ByteString.copyFromUtf8(answer)));
    }
    memory = accepted;
  }

  private void manage(int id, WorkerRequest request) {
    PlainCall<WorkerRequest, WorkerResponse> call =
        new PlainCall<>() {
          @Override
          public void sendMessage(WorkerResponse response) {
            int under = has(FrameDefect.IDS_OF_31_BITS) ? id & Integer.MAX_VALUE : id;
            send(new Frame(Kind.MANAGE, under, response.toByteString()));
          }

          @Override
          public void close(Status status, Metadata trailers) {}
        };
    if (!request.hasHeartbeat() && !request.hasShutdown()) {
      call.sendMessage(
          has(FrameDefect.UNKNOWN_MANAGE_IS_SHUTDOWN)
              ? Answers.shutdown(true)
              : WorkerResponse.getDefaultInstance());
    } else if (!(has(FrameDefect.DEAF_WITHOUT_CREDIT) && lacksCredit())) {
      serve(call, request);
    }
  }

  private boolean lacksCredit() {
    return streams.values().stream().anyMatch(stream -> !stream.hasCredit());
  }

  private void onEndOfStdin() {
    writeIf(FrameDefect.PRINTS_AT_EXIT, "ok\n");
    if (!has(FrameDefect.OUTLIVES_STDIN) && !(has(FrameDefect.DRAINS_AT_EXIT) && lacksCredit())) {
      exitWith(0);
    }
  }

  private void onBadFrame() {
    print(has(FrameDefect.EXITS_WITHOUT_A_WORD) ? "" : "A bad frame");
    if (!has(FrameDefect.OUTLIVES_A_BAD_FRAME)) {
      exitWith(1);
    }
  }

  void send(Frame frame) {
    memory.ifPresent(shared -> shared.takeFrees().forEach(free -> write(free.bytes())));
    write(frame.bytes());
  }

  void writeIf(FrameDefect defect, String text) {
    if (has(defect)) {
      write(ByteString.copyFromUtf8(text));
    }
  }

  private void write(ByteString bytes) {
    try {
      bytes.writeTo(ends.out());
      ends.out().flush();
    } catch (IOException e) {
      crashed = true;
    }
  }

  @Override
  void exitWith(int code) {
    kill();
    super.exitWith(code);
  }

  @Override
  void kill() {
    try {
      ends.out().close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public Wire wire() {
    return connection.wire();
  }

  @Override
  public void close() {
    connection.close();
    super.close();
  }
}

package io.udfdispatch.worker.stdio;

import io.udfdispatch.frames.FrameReader;
import io.udfdispatch.frames.Hello;
import io.udfdispatch.worker.protocol.Worker;
import io.udfdispatch.worker.run.Errors;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.apache.spark.udf.worker.ShutdownRequest;
import org.apache.spark.udf.worker.WorkerRequest;
import org.jspecify.annotations.Nullable;

/** Serves a worker on the process's stdin and stdout. */
public final class StdioServer {
  private StdioServer() {}

  /**
   * Returns after Shutdown, or when stdin ends. The process is then expected to exit.
   *
   * @throws IOException whose message says what the host did, or what became of the pipes
   */
  public static void serve(Worker worker, Consumer<String> warnings)
      throws IOException, InterruptedException {
    Pipes pipes = Pipes.takeOver(warnings);
    FrameReader frames = new FrameReader(pipes.in());
    Optional<Hello> hello = Hello.read(frames);
    if (hello.isEmpty()) {
      return;
    }
    Output out = new Output(pipes.out());
    Optional<SharedMemory> memory = SharedMemory.accept(hello.get(), out);
    Map<String, String> answer = new HashMap<>(Map.of(Hello.DIVISIBLE_CREDIT, "yes"));
    memory.map(SharedMemory::answer).ifPresent(answer::putAll);
    out.send(Hello.frame(answer));

    Requests requests = new Requests(worker, frames, out, memory);
    AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    Thread reader = new Thread(() -> read(requests, worker, failure), "udf-worker-stdin");
    reader.setDaemon(true);
    reader.start();
    requests.drain(worker.awaitShutdown());
    if (failure.get() != null) {
      throw failure.get() instanceof IOException known ? known : new IOException(failure.get());
    }
  }

  private static void read(
      Requests requests, Worker worker, AtomicReference<@Nullable Throwable> failure) {
    try {
      requests.serve();
    } catch (OutOfMemoryError e) {
      failure.set(new IOException(Errors.noRoomForMessage(), e));
    } catch (IOException | RuntimeException | Error e) {
      failure.set(e);
    } finally {
      ShutdownRequest.Builder now = ShutdownRequest.newBuilder().setCancelSessions(true);
      worker.manage(WorkerRequest.newBuilder().setShutdown(now).build());
    }
  }
}

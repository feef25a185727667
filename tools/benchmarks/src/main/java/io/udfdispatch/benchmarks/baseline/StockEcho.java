package io.udfdispatch.benchmarks.baseline;

import com.google.protobuf.ByteString;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.udfdispatch.benchmarks.echo.Batch;
import io.udfdispatch.benchmarks.echo.Echo;
import io.udfdispatch.benchmarks.measure.ChildProcess;
import io.udfdispatch.support.Deadline;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.spark.udf.worker.Init;
import org.apache.spark.udf.worker.UdfPayload;

/** grpc-java with stock stubs and settings, and a stock server in a process of its own. */
public final class StockEcho implements Echo, AutoCloseable {
  // More gains nothing.
  private static final int IN_FLIGHT_BYTES = 4 << 20;
  private static final int LEAST_IN_FLIGHT = 4;

  private final Init init;
  private final ChildProcess server;
  private final ManagedChannel channel;

  /** The server gets the socket as its last argument, and prints a line once it listens. */
  public StockEcho(ProcessBuilder command, Path socket, byte[] payload) throws IOException {
    init =
        Init.newBuilder()
            .setUdf(UdfPayload.newBuilder().setPayload(ByteString.copyFrom(payload)))
            .setInputSchema(ByteString.copyFrom(Batch.schema()))
            .build();
    command.command().add(socket.toString());
    server = ChildProcess.startServer(command);
    channel =
        Grpc.newChannelBuilder("unix://" + socket, InsecureChannelCredentials.create())
            .overrideAuthority("localhost")
            // The default refuses more than 4 MiB, and has no bearing on speed.
            .maxInboundMessageSize(Integer.MAX_VALUE)
            .build();
  }

  @Override
  public long stream(Batch batch, Deadline end) throws InterruptedException {
    return run(
        batch, end, Math.max(LEAST_IN_FLIGHT, IN_FLIGHT_BYTES / batch.message(0).remaining()));
  }

  @Override
  public long sendOneAtATime(Batch batch, Deadline end) throws InterruptedException {
    return run(batch, end, 1);
  }

  /** Runs a whole session of one batch, and returns {@link System#nanoTime} at its answer. */
  public long once(Batch batch) throws InterruptedException {
    StockCall call = new StockCall(channel, init, 1);
    call.send(batch.message(0));
    batch.check(call.receive(), 0);
    long answered = System.nanoTime();
    call.finish();
    return answered;
  }

  private long run(Batch batch, Deadline end, int inFlight) throws InterruptedException {
    StockCall call = new StockCall(channel, init, inFlight);
    long sent = 0;
    long received = 0;
    do {
      while (sent - received < inFlight && (sent == 0 || !end.hasPassed())) {
        call.send(batch.message(sent++));
      }
      if (received < sent) {
        batch.check(call.receive(), received++);
      }
    } while (received < sent || !end.hasPassed());
    call.finish();
    return received;
  }

  public long serverPid() {
    return server.process().pid();
  }

  @Override
  public void close() {
    channel.shutdownNow();
    server.close();
  }
}

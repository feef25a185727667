package io.udfdispatch.conformance.process;

import io.udfdispatch.conformance.wire.Wire;
import io.udfdispatch.spi.EngineEvent;
import io.udfdispatch.spi.StreamListener;
import io.udfdispatch.spi.StreamOptions;
import io.udfdispatch.spi.WorkerStream;
import io.udfdispatch.supervisor.WorkerConnection;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import org.apache.spark.udf.worker.Heartbeat;
import org.apache.spark.udf.worker.ShutdownRequest;
import org.apache.spark.udf.worker.WorkerRequest;

/** What a transport's connector gives the supervisor: a connection that is a bare wire. */
public abstract class WireConnection implements WorkerConnection {
  /** Valid once {@link #connect} has completed. */
  protected abstract Wire wire();

  @Override
  public final WorkerStream open(StreamOptions options, StreamListener listener) {
    // The options are the only thing that the supervisor carries from the caller to here.
    ((SupervisedWorker) options).attach(wire(), listener);
    return new Lease();
  }

  @Override
  public final CompletionStage<Map<String, String>> heartbeat() {
    return wire()
        .manage(WorkerRequest.newBuilder().setHeartbeat(Heartbeat.getDefaultInstance()).build())
        .thenApply(answer -> answer.getHeartbeat().getMetricsMap());
  }

  @Override
  public final CompletionStage<?> shutdown(String reason) {
    ShutdownRequest.Builder request = ShutdownRequest.newBuilder().setReason(reason);
    return wire().manage(WorkerRequest.newBuilder().setShutdown(request).build());
  }

  /** The supervisor keeps a process for as long as a stream is open. This one carries nothing. */
  private static final class Lease implements WorkerStream {
    @Override
    public void send(EngineEvent event) {
      throw new IllegalStateException("The check sends on the wire.");
    }

    @Override
    public void request() {
      throw new IllegalStateException("The check receives on the wire.");
    }

    @Override
    public void close(Ending ending) {
      // The wire's streams end with the connection.
    }
  }
}

package io.udfdispatch.conformance.wire;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.spark.udf.worker.WorkerRequest;
import org.apache.spark.udf.worker.WorkerResponse;

/** A connection to one worker, which carries any message in any order. No method blocks. */
public interface Wire {
  /** The most that a transport need take in one message. No batch of the check comes near it. */
  int MAX_MESSAGE_BYTES = 64 << 20;

  /** Other ways to reach the same worker. */
  enum Route {
    WITHOUT_TOKEN,
    IPV6
  }

  /** Opens an Execute stream. */
  Call execute();

  /** Makes a Manage call. A failure's message is the transport's own account of it. */
  CompletableFuture<WorkerResponse> manage(WorkerRequest request);

  /** Empty if this transport or this machine has no such route. It ends with this wire. */
  Optional<Wire> via(Route route);
}

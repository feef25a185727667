package io.udfdispatch.conformance.wire;

import java.time.Duration;
import java.util.Optional;
import org.apache.spark.udf.worker.UdfRequest;

/** The engine's side of one Execute stream. Used by one thread. Only {@link #next} blocks. */
public interface Call {
  /** Queues a message. It is lost if the stream has ended. */
  void send(UdfRequest request);

  /**
   * Reads one message, or the stream's end, which comes once and last. Empty if the time is up. A
   * stream that is not read holds up its worker.
   */
  Optional<StreamEvent> next(Duration limit) throws InterruptedException;

  /** Says that nothing more will be sent. */
  void halfClose();

  /** Breaks the stream, as a lost connection would. Does nothing once it has ended. */
  void drop();
}

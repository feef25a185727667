package io.udfdispatch.conformance.wire;

import org.apache.spark.udf.worker.UdfRequest;

/** The engine's side of one Execute stream. Used by one thread. No method blocks. */
public interface Call {
  /** Queues a message. It is lost if the stream has ended. */
  void send(UdfRequest request);

  /** Allows one more {@link StreamEvent.Message}. */
  void request();

  /** Says that nothing more will be sent. */
  void halfClose();

  /** Breaks the stream, as a lost connection would. Does nothing once it has ended. */
  void drop();
}

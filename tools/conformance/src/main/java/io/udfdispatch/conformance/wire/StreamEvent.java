package io.udfdispatch.conformance.wire;

import org.apache.spark.udf.worker.UdfResponse;

/** What comes from the worker's side of an Execute stream. */
public sealed interface StreamEvent {
  /** A response, in order or not. */
  record Message(UdfResponse response) implements StreamEvent {}

  /** The worker closed the stream in good order. */
  record End() implements StreamEvent {}

  /** The stream ended with an error of the transport. */
  record Broken(String reason) implements StreamEvent {}
}

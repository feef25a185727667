package io.udfdispatch.grpc.call;

import io.grpc.Status;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.protocol.ExecuteCodec;
import io.udfdispatch.spi.StreamOptions;
import io.udfdispatch.support.Words;

/** Says what a gRPC status means for a session, and whose problem it is. */
final class StatusFailures {
  private StatusFailures() {}

  /** {@code inboundLimit} is the call's own, by which gRPC's refusal is told from the worker's. */
  static UdfException explain(Status status, StreamOptions options, int inboundLimit) {
    String function = options.function();
    String detail =
        status.getCode() + (status.getDescription() == null ? "" : ": " + status.getDescription());
    UdfException.Builder failure =
        switch (status.getCode()) {
          case RESOURCE_EXHAUSTED ->
              UdfException.builder(
                  Kind.LIMIT,
                  detail.contains("maximum size " + inboundLimit)
                      ? "%s returned a batch over this host's limit of %s. Return smaller batches, or raise maxMessageBytes."
                          .formatted(function, Words.bytes(options.maxMessageBytes()))
                      : "A message for %s is over the worker's own limit (%s). Send smaller batches, or raise the worker's limit."
                          .formatted(function, detail));
          case UNIMPLEMENTED ->
              UdfException.builder(
                  Kind.PROTOCOL,
                  "The server started for %s is no UDF worker: it lacks %s (%s)."
                      .formatted(function, ExecuteCodec.METHOD, detail));
          case UNAUTHENTICATED, PERMISSION_DENIED ->
              UdfException.builder(
                  Kind.WORKER,
                  "The worker for %s refused this host (%s). It must expect the token that the host gives it, if any."
                      .formatted(function, detail));
          default ->
              UdfException.builder(
                  Kind.TRANSPORT,
                  "The connection to the worker running %s failed (%s)."
                      .formatted(function, detail));
        };
    return failure.cause(status.getCause()).build();
  }
}

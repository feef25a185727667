package io.udfdispatch.grpc.call;

import io.grpc.Status;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.protocol.ExecuteCodec;
import io.udfdispatch.spi.StreamOptions;
import io.udfdispatch.support.SizeAdvice;
import io.udfdispatch.support.Words;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Says what the failure of one call means for its session, and whose problem it is. */
final class CallFailures {
  /** The largest message that a gRPC server takes unless it is told otherwise. */
  static final int STOCK_LIMIT = 4 << 20;

  /** Well above the windows that gRPC servers open unasked. A message this far back was read. */
  private static final long MOST_UNREAD_BYTES = 32 << 20;

  /** How grpc-java, most other gRPC stacks, and Rust's tonic refuse a message for its size. */
  private static final Pattern TOO_LARGE =
      Pattern.compile("exceeds maximum size|larger than max|message length too large");

  private static final String SEND_LESS = " Send smaller batches, or raise the worker's limit.";

  private final StreamOptions options;
  private final String function;
  private final int inboundLimit;

  /** The worker is known to take messages of this size. */
  private int largestRead = STOCK_LIMIT;

  private int largestSent;
  private long bytesSinceLargest;

  /** {@code inboundLimit} is the call's own, by which gRPC's refusal is told from the worker's. */
  CallFailures(StreamOptions options, int inboundLimit) {
    this.options = options;
    this.inboundLimit = inboundLimit;
    function = options.function();
  }

  void noteSent(int messageBytes) {
    // A message is sent only when those before it have left.
    if (bytesSinceLargest > MOST_UNREAD_BYTES) {
      noteAllRead();
    }
    if (messageBytes > largestSent) {
      largestSent = messageBytes;
      bytesSinceLargest = 0;
    }
    bytesSinceLargest += messageBytes;
  }

  /** The worker has refused none of the messages so far for its size. */
  void noteAllRead() {
    largestRead = Math.max(largestRead, largestSent);
  }

  /** The batch has at least so many bytes. */
  UdfException outputTooLarge(long bytes) {
    return UdfException.of(
        Kind.LIMIT,
        "%s returned a batch over this host's limit of %s. %s"
            .formatted(
                function,
                Words.bytes(options.maxMessageBytes()),
                SizeAdvice.of("Return smaller batches", "maxMessageBytes", bytes)));
  }

  /** Adds the function's name, which the codec does not know. */
  UdfException unreadable(UdfException refusal) {
    return refusal.toBuilder().summary(function + " failed. " + refusal.summary()).build();
  }

  UdfException explain(Status status) {
    String detail =
        status.getCode() + (status.getDescription() == null ? "" : ": " + status.getDescription());
    UdfException failure =
        switch (status.getCode()) {
          case RESOURCE_EXHAUSTED -> exhausted(detail);
          case OUT_OF_RANGE ->
              TOO_LARGE.matcher(detail).find() ? exhausted(detail) : broken(detail);
          case CANCELLED ->
              largestSent > largestRead && detail.contains("RST_STREAM")
                  ? resetAfterLargeMessage()
                  : broken(detail);
          case UNIMPLEMENTED ->
              UdfException.of(
                  Kind.PROTOCOL,
                  "The server for %s is no UDF worker: it lacks %s (%s)."
                      .formatted(function, ExecuteCodec.METHOD, detail));
          case UNAUTHENTICATED, PERMISSION_DENIED ->
              UdfException.of(
                  Kind.WORKER,
                  "The worker for %s refused this host (%s). It must expect the token that the host gives it, if any."
                      .formatted(function, detail));
          default -> broken(detail);
        };
    return failure.toBuilder().cause(status.getCause()).build();
  }

  private UdfException exhausted(String detail) {
    // gRPC gives the message's size after the limit, unless the message is compressed.
    Matcher ours =
        Pattern.compile("maximum size " + inboundLimit + "\\b(?:: (\\d{1,10}))?").matcher(detail);
    if (ours.find()) {
      return outputTooLarge(ours.group(1) == null ? inboundLimit : Long.parseLong(ours.group(1)));
    }
    if (TOO_LARGE.matcher(detail).find()) {
      return UdfException.of(
          Kind.LIMIT,
          "A message for %s is over the worker's own limit (%s).".formatted(function, detail)
              + SEND_LESS);
    }
    // Such as its number of sessions, which passes.
    return UdfException.builder(
            Kind.LIMIT,
            "The worker for %s has reached a limit of its own (%s).".formatted(function, detail))
        .retryable(true)
        .build();
  }

  /** A grpc-java server keeps the reason for refusing a message to itself, and only resets. */
  private UdfException resetAfterLargeMessage() {
    return UdfException.of(
        Kind.LIMIT,
        "The worker running %s reset the stream after a message of %s, and gave no reason. That is most likely over the worker's own limit, which gRPC sets to %s by default."
                .formatted(function, Words.bytes(largestSent), Words.bytes(STOCK_LIMIT))
            + SEND_LESS);
  }

  private UdfException broken(String detail) {
    return UdfException.of(
        Kind.TRANSPORT,
        "The connection to the worker running %s failed (%s).".formatted(function, detail));
  }
}

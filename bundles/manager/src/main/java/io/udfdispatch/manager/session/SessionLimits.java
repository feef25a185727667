package io.udfdispatch.manager.session;

import io.udfdispatch.api.Udf;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.support.SizeAdvice;
import io.udfdispatch.support.Words;
import java.time.Duration;
import java.util.Optional;

/**
 * The host's limits for a session.
 *
 * @param messageBytes the largest batch, in either direction
 * @param inFlightBytes what may be queued in each direction; one batch may overshoot it
 * @param payloadBytes the largest function
 * @param payloadChunkBytes a larger payload travels in chunks of this size
 * @param cancelTimeout for a function that sets none
 * @param progressTimeout for a function that sets none
 * @param shortestLoadTimeout what loading a function may take, even if the progress time-out is
 *     less
 */
public record SessionLimits(
    int messageBytes,
    long inFlightBytes,
    long payloadBytes,
    int payloadChunkBytes,
    Duration cancelTimeout,
    Optional<Duration> progressTimeout,
    Duration shortestLoadTimeout) {

  /** The longest that a session waits for the answer to a cancel, whatever it asks for. */
  public static final long LONGEST_CANCEL_MILLIS = 30_000;

  public static final Duration LONGEST_CANCEL = Duration.ofMillis(LONGEST_CANCEL_MILLIS);

  /** The limit on a batch that a worker assumes, unless it is told another. */
  public static final int DEFAULT_MESSAGE_BYTES = 128 << 20;

  /** Refuses a function that is too large. */
  public void checkPayload(Udf udf) {
    int size = udf.payload().remaining();
    if (size > payloadBytes) {
      throw UdfException.of(
          Kind.LIMIT,
          "The payload of %s has %s, over this host's limit of %s. %s"
              .formatted(
                  udf.name(),
                  Words.bytes(size),
                  Words.bytes(payloadBytes),
                  SizeAdvice.of(
                      "Let the function load large data itself", "maxPayloadBytes", size)));
    }
  }

  /** These limits with the function's own time-outs. */
  SessionLimits tunedBy(Udf udf) {
    Duration cancel = udf.cancelTimeout().orElse(cancelTimeout);
    return new SessionLimits(
        messageBytes,
        inFlightBytes,
        payloadBytes,
        payloadChunkBytes,
        cancel.compareTo(LONGEST_CANCEL) < 0 ? cancel : LONGEST_CANCEL,
        udf.progressTimeout().or(() -> progressTimeout),
        shortestLoadTimeout);
  }
}

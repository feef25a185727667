package io.udfdispatch.worker.run;

import io.udfdispatch.support.SizeAdvice;
import io.udfdispatch.support.Words;
import java.math.BigInteger;
import java.util.Map;
import java.util.Optional;

/** The most data in one message of a session, in either direction. The engine chooses it. */
public record MessageLimit(int bytes) {
  /** The entry of {@code Init.session_conf} that sets the limit. */
  public static final String KEY = "udfdispatch.max-message-bytes";

  public static final MessageLimit DEFAULT = new MessageLimit(128 << 20);
  public static final MessageLimit HIGHEST = new MessageLimit(1 << 30);

  /** Room for a message's header, or for an Init around an inline payload. */
  private static final int ENVELOPE_BYTES = 1 << 20;

  /** Empty if the entry is not a positive decimal number. A higher one gives {@link #HIGHEST}. */
  public static Optional<MessageLimit> of(Map<String, String> conf) {
    String text = conf.get(KEY);
    if (text == null) {
      return Optional.of(DEFAULT);
    }
    return Optional.of(text)
        .filter(number -> number.matches("\\d{1,30}"))
        .map(number -> new BigInteger(number).min(BigInteger.valueOf(HIGHEST.bytes)).intValue())
        .filter(bytes -> bytes > 0)
        .map(MessageLimit::new);
  }

  /** The longest message that is worth reading. A low limit does not apply to control messages. */
  public int longestMessage() {
    return Math.max(bytes, DEFAULT.bytes) + ENVELOPE_BYTES;
  }

  /** Says that a message of this size is too large, and what can help. */
  public String exceededBy(int size, String howToSendLess) {
    String setting = "the host's maxMessageBytes (in another engine, " + KEY + " in session_conf)";
    return "A message of %s or more exceeds the Java worker's limit of %s. %s"
        .formatted(
            Words.bytes(size), Words.bytes(bytes), SizeAdvice.of(howToSendLess, setting, size));
  }
}

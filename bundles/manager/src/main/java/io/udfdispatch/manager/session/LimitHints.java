package io.udfdispatch.manager.session;

import io.udfdispatch.api.Udf;

/** The {@code session_conf} entries that tell a worker of the host's limits. */
final class LimitHints {
  private static final String MESSAGE_BYTES = "udfdispatch.max-message-bytes";
  private static final String HAS_TIMEOUT = "udfdispatch.has-timeout";

  private LimitHints() {}

  /** The function as its worker gets it. The defaults are not sent: workers assume them. */
  static Udf addTo(Udf udf, SessionLimits limits) {
    Udf.Builder hinted = udf.toBuilder();
    if (limits.messageBytes() != SessionLimits.DEFAULT_MESSAGE_BYTES) {
      hinted.sessionConf(MESSAGE_BYTES, Integer.toString(limits.messageBytes()));
    }
    if (limits.progressTimeout().isPresent()) {
      hinted.sessionConf(HAS_TIMEOUT, "true");
    }
    return hinted.build();
  }
}

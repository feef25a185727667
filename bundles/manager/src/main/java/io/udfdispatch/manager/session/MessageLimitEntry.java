package io.udfdispatch.manager.session;

import io.udfdispatch.api.Udf;
import java.nio.ByteBuffer;

/** The {@code session_conf} entry that tells a worker the host's limit on a batch. */
final class MessageLimitEntry {
  private static final String KEY = "udfdispatch.max-message-bytes";

  private MessageLimitEntry() {}

  /** The function as its worker gets it. The default limit is not sent: workers assume it. */
  static Udf addTo(Udf udf, int messageBytes) {
    if (messageBytes == SessionLimits.DEFAULT_MESSAGE_BYTES) {
      return udf;
    }
    return copy(udf).sessionConf(KEY, Integer.toString(messageBytes)).build();
  }

  private static Udf.Builder copy(Udf udf) {
    Udf.Builder copy = Udf.builder(udf.format(), bytes(udf.payload())).name(udf.name());
    udf.evalType().ifPresent(copy::evalType);
    udf.inputSchema().map(MessageLimitEntry::bytes).ifPresent(copy::inputSchema);
    udf.outputSchema().map(MessageLimitEntry::bytes).ifPresent(copy::outputSchema);
    udf.parameters().map(MessageLimitEntry::bytes).ifPresent(copy::parameters);
    udf.timeZone().ifPresent(copy::timeZone);
    udf.sessionConf().forEach(copy::sessionConf);
    udf.taskContext().forEach(copy::taskContext);
    udf.progressTimeout().ifPresent(copy::progressTimeout);
    udf.cancelTimeout().ifPresent(copy::cancelTimeout);
    return copy;
  }

  private static byte[] bytes(ByteBuffer view) {
    byte[] bytes = new byte[view.remaining()];
    view.get(bytes);
    return bytes;
  }
}

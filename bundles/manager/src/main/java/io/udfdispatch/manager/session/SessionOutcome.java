package io.udfdispatch.manager.session;

import io.udfdispatch.api.Outcome;
import io.udfdispatch.api.UdfException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Optional;

/** How a session ended. */
record SessionOutcome(
    Optional<UdfException> failure, Optional<ByteBuffer> finishData, Map<String, String> metrics)
    implements Outcome {

  SessionOutcome {
    metrics = Map.copyOf(metrics);
  }

  @Override
  public Optional<ByteBuffer> finishData() {
    return finishData.map(ByteBuffer::asReadOnlyBuffer);
  }
}

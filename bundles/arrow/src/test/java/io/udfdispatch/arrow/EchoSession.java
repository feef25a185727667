package io.udfdispatch.arrow;

import io.udfdispatch.api.DispatcherInfo;
import io.udfdispatch.api.InputBatch;
import io.udfdispatch.api.InputSource;
import io.udfdispatch.api.Outcome;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.validation.Addition;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/** A worker that accepts the additions that it knows, and sends every message back. */
final class EchoSession implements WorkerSession {
  private final Set<Addition> agreed;
  private long pullsLeft = Long.MAX_VALUE;
  private Error error = new AssertionError();

  EchoSession(Udf udf, Set<Addition> known) {
    agreed = new HashSet<>(Addition.offered(udf.sessionConf()));
    agreed.retainAll(known);
  }

  /** Then it throws, as a session does when its input throws. */
  EchoSession failingAfter(int messages, Error thrown) {
    pullsLeft = messages;
    error = thrown;
    return this;
  }

  @Override
  public Optional<ByteBuffer> initData() {
    return Addition.accept(agreed);
  }

  @Override
  public Optional<ByteBuffer> pull(InputSource input) {
    if (pullsLeft-- == 0) {
      throw error;
    }
    return input.next() instanceof InputBatch message
        ? Optional.of(Schemas.bytes(message))
        : Optional.empty();
  }

  @Override
  public void cancel() {}

  @Override
  public Optional<Outcome> outcome() {
    return Optional.empty();
  }

  @Override
  public DispatcherInfo dispatcher() {
    throw new UnsupportedOperationException();
  }

  @Override
  public void close() {}
}

package io.udfdispatch.sandbox;

import io.udfdispatch.api.Udf;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.spi.BatchBuffer;
import io.udfdispatch.spi.ForwardingListener;
import io.udfdispatch.spi.StreamListener;
import io.udfdispatch.spi.WorkerEvent;
import io.udfdispatch.validation.InvalidArrowException;
import io.udfdispatch.validation.OutputValidator;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Lets only valid Arrow through. Anything else fails the stream, which the manager then closes as
 * broken, so the worker is not used again.
 */
final class ValidatingListener implements ForwardingListener {
  private final String function;
  private final StreamListener listener;
  private volatile @Nullable Udf udf;

  /** Null until both ends have said what the output will be, and again after a refusal. */
  private volatile @Nullable OutputValidator validator;

  ValidatingListener(String function, StreamListener listener) {
    this.function = function;
    this.listener = listener;
  }

  /** Call before the worker is sent the function. */
  void expect(Udf sent) {
    udf = sent;
  }

  @Override
  public void onEvent(WorkerEvent event) {
    Udf sent = udf;
    if (event instanceof WorkerEvent.Initialized answer && sent != null) {
      udf = null;
      validator = new OutputValidator(sent.outputSchema(), sent.sessionConf(), answer.data());
    }
    if (!(event instanceof WorkerEvent.Data data) || admits(data.batch())) {
      listener.onEvent(event);
    }
  }

  private boolean admits(BatchBuffer batch) {
    Optional<String> fault = fault(batch);
    if (fault.isPresent()) {
      validator = null;
      batch.release();
      String summary = "The sandbox refused the output of " + function + ": " + fault.get() + ".";
      listener.onFailure(UdfException.of(UdfException.Kind.PROTOCOL, summary));
    }
    return fault.isEmpty();
  }

  private Optional<String> fault(BatchBuffer batch) {
    OutputValidator current = validator;
    if (current == null) {
      return Optional.of("it came before InitResponse");
    }
    try {
      current.check(batch.bytes());
      return Optional.empty();
    } catch (InvalidArrowException e) {
      return Optional.of(String.valueOf(e.getMessage()));
    }
  }

  @Override
  public StreamListener delegate() {
    return listener;
  }
}

package io.udfdispatch.sandbox;

import io.udfdispatch.spi.EngineEvent;
import io.udfdispatch.spi.ForwardingDispatcher;
import io.udfdispatch.spi.ForwardingStream;
import io.udfdispatch.spi.StreamListener;
import io.udfdispatch.spi.StreamOptions;
import io.udfdispatch.spi.WorkerDispatcher;
import io.udfdispatch.spi.WorkerStream;

/** Puts a {@link ValidatingListener} on each of another dispatcher's streams. */
record ValidatingDispatcher(WorkerDispatcher delegate) implements ForwardingDispatcher {
  @Override
  public WorkerStream open(StreamOptions options, StreamListener listener) {
    ValidatingListener validator = new ValidatingListener(options.function(), listener);
    return new Stream(delegate.open(options, validator), validator);
  }

  /** Tells the validator what the caller expects. */
  private record Stream(WorkerStream delegate, ValidatingListener validator)
      implements ForwardingStream {
    @Override
    public void send(EngineEvent event) {
      if (event instanceof EngineEvent.Init init) {
        validator.expect(init.udf());
      }
      delegate.send(event);
    }
  }
}

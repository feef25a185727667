package io.udfdispatch.spi;

import io.udfdispatch.api.UdfException;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * A listener that passes every call on to another. Override only what you change.
 *
 * @since 1.1
 */
@ConsumerType
public interface ForwardingListener extends StreamListener {
  /** The listener that gets the calls. */
  StreamListener delegate();

  @Override
  default void onReady() {
    delegate().onReady();
  }

  @Override
  default void onEvent(WorkerEvent event) {
    delegate().onEvent(event);
  }

  @Override
  default void onSent(int bytes) {
    delegate().onSent(bytes);
  }

  @Override
  default void onWorkerGone() {
    delegate().onWorkerGone();
  }

  @Override
  default void onEnd() {
    delegate().onEnd();
  }

  @Override
  default void onFailure(UdfException failure) {
    delegate().onFailure(failure);
  }
}

package io.udfdispatch.spi;

import org.osgi.annotation.versioning.ConsumerType;

/**
 * A stream that passes every call on to another. Override only what you change.
 *
 * @since 1.1
 */
@ConsumerType
public interface ForwardingStream extends WorkerStream {
  /** The stream that gets the calls. */
  WorkerStream delegate();

  @Override
  default BatchBuffer allocate(int size) {
    return delegate().allocate(size);
  }

  @Override
  default void send(EngineEvent event) {
    delegate().send(event);
  }

  @Override
  default void request() {
    delegate().request();
  }

  @Override
  default String lastOutput() {
    return delegate().lastOutput();
  }

  @Override
  default void printStack() {
    delegate().printStack();
  }

  @Override
  default void close(Ending ending) {
    delegate().close(ending);
  }
}

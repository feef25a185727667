package io.udfdispatch.api;

import java.util.Iterator;
import java.util.List;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * A session's input. It is asked on the thread that pulls, with no lock held, and may block for as
 * long as it likes: that time never counts against the worker.
 */
@ConsumerType
@FunctionalInterface
public interface InputSource {
  /** Returns a batch, {@link Input#END} or {@link Input#AFTER_OUTPUT}. */
  Input next();

  /** No input, as for a function that only generates. */
  static InputSource empty() {
    return () -> Input.END;
  }

  /** The iterator's batches, then the end. */
  static InputSource of(Iterator<? extends InputBatch> batches) {
    return () -> batches.hasNext() ? batches.next() : Input.END;
  }

  /**
   * One batch, then {@link Input#AFTER_OUTPUT}. For a function that answers each batch with exactly
   * one, {@code session.pull(InputSource.request(batch))} returns that answer.
   */
  static InputSource request(InputBatch batch) {
    Iterator<InputBatch> once = List.of(batch).iterator();
    return () -> once.hasNext() ? once.next() : Input.AFTER_OUTPUT;
  }

  /** The output of another session, which in turn is fed from {@code input}. */
  static InputSource outputOf(WorkerSession upstream, InputSource input) {
    return () -> upstream.pull(input).<Input>map(InputBatch::of).orElse(Input.END);
  }
}

package io.udfdispatch.api;

import java.util.Iterator;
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
   * one, {@code session.pull(InputSource.request(batch))} returns that answer. If the worker sends
   * anything else, a pull may return that first: pull with the same request until it is sent.
   */
  static Request request(InputBatch batch) {
    return new Request(batch);
  }

  /**
   * The output of another session, which in turn is fed from {@code input}. That must not return
   * {@link Input#AFTER_OUTPUT}, since nothing could tell which session's output to wait for; the
   * pull throws {@link IllegalStateException} if it does.
   */
  static InputSource outputOf(WorkerSession upstream, InputSource input) {
    InputSource flowing =
        () -> {
          Input next = input.next();
          if (Input.AFTER_OUTPUT.equals(next)) {
            throw new IllegalStateException(
                "The input of chained sessions cannot wait for output. Pull a request through each"
                    + " session in turn.");
          }
          return next;
        };
    return () -> upstream.pull(flowing).<Input>map(InputBatch::of).orElse(Input.END);
  }

  /** What {@link #request} returns. Not thread-safe. */
  final class Request implements InputSource {
    private final InputBatch batch;
    private boolean sent;

    private Request(InputBatch batch) {
      this.batch = batch;
    }

    /** Whether a pull has taken the batch. */
    public boolean isSent() {
      return sent;
    }

    @Override
    public Input next() {
      Input next = sent ? Input.AFTER_OUTPUT : batch;
      sent = true;
      return next;
    }
  }
}

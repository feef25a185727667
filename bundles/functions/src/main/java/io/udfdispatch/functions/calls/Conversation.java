package io.udfdispatch.functions.calls;

import io.udfdispatch.api.Input;
import io.udfdispatch.api.InputSource;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.functions.calls.Codec.Answer;
import io.udfdispatch.functions.calls.Codec.Packed;
import io.udfdispatch.validation.Addition;
import io.udfdispatch.validation.InvalidArrowException;
import io.udfdispatch.validation.Receipt;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A session that answers one batch of calls at a time. One thread at a time may {@link #ask} or
 * {@link #finish}, and any may cancel or close it.
 */
final class Conversation implements AutoCloseable {
  private final WorkerSession session;
  private final Codec codec;
  private final Codec.Reader reader;
  private final boolean hasReceipts;

  /** Only the session's end shows that such a worker has answered, so it gets a single batch. */
  private final boolean isSingle;

  private volatile boolean isSpent;

  /** Waits for a worker, and for that to load the function. */
  Conversation(Terms terms, WorkerSpecification worker) {
    Route route = terms.route();
    codec = terms.codec();
    session = route.manager().open(worker, route.scope(), terms.function());
    try {
      Set<Addition> agreed = Route.agreed(session, terms.function());
      hasReceipts = agreed.contains(Addition.RECEIPTS);
      isSingle = !hasReceipts && !agreed.contains(Addition.ROW_CALLS);
      reader = codec.reader(agreed);
    } catch (RuntimeException | Error failure) {
      session.close();
      throw failure;
    }
  }

  /** Whether it can take no further batch. */
  boolean isSpent() {
    return isSpent;
  }

  /**
   * One answer for each call. Empty if the session had ended before they could be sent.
   *
   * @throws UdfException if the batch as a whole has failed
   */
  Optional<List<Answer>> ask(List<Call> calls) {
    List<Packed> inputs = new ArrayList<>(calls.size());
    calls.forEach(call -> inputs.add(call.input));
    InputSource.Request request = InputSource.request(codec.batch(inputs));
    isSpent = true;
    try {
      return Optional.of(
          read(() -> isSingle && request.isSent() ? Input.END : request.next(), calls.size()));
    } catch (UdfException failure) {
      if (request.isSent()) {
        throw failure;
      }
      return Optional.empty();
    }
  }

  /** One answer for each call that the answers before have shown as still running. */
  List<Answer> awaitRest(int calls) {
    isSpent = true;
    return read(() -> Input.AFTER_OUTPUT, calls);
  }

  private List<Answer> read(InputSource input, int calls) {
    try {
      while (!isComplete(session.pull(input), calls)) {
        // A batch's answer may take several messages.
      }
    } catch (InvalidArrowException malformed) {
      throw UdfException.of(
          Kind.PROTOCOL, "Cannot read the worker's output: " + malformed.getMessage() + ".");
    }
    isSpent = isSingle;
    return reader.take(calls);
  }

  private boolean isComplete(Optional<ByteBuffer> message, int calls) {
    return message.isEmpty()
        || (hasReceipts && Receipt.read(message.get()).isPresent())
        || reader.add(message.get(), calls);
  }

  /** Ends the session in good order, so that it does not count as cancelled. */
  void finish() {
    try {
      while (!isSpent && session.pull(InputSource.empty()).isPresent()) {
        // A worker that has had no batch still sends its schema.
      }
    } catch (UdfException failure) {
      // No call depends on it. The manager has told its listeners.
    }
  }

  /** Also wakes a thread that waits in {@link #ask}. Waits for at most the cancel time-out. */
  @Override
  public void close() {
    session.close();
  }

  /** Does not wait. */
  void cancel() {
    session.cancel();
  }
}

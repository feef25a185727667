package io.udfdispatch.functions.calls;

import io.udfdispatch.api.InputBatch;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.validation.Addition;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns inputs into messages, and messages into results. Thread-safe. */
public interface Codec {
  /** One call's input, which the caller can no longer change, and the memory that it takes. */
  record Packed(Object content, long bytes) {}

  /** What has become of one call. */
  record Answer(State state, @Nullable Object result, @Nullable UdfException failure) {
    /** The worker answers the others first, and this one in a later batch. */
    public static final Answer RUNNING = new Answer(State.RUNNING, null, null);

    /** The worker has not run it, since a call before it is slow. */
    public static final Answer RETURNED = new Answer(State.RETURNED, null, null);

    public enum State {
      ENDED,
      RUNNING,
      RETURNED
    }

    public static Answer of(@Nullable Object result) {
      return new Answer(State.ENDED, result, null);
    }

    public static Answer failed(UdfException failure) {
      return new Answer(State.ENDED, null, failure);
    }
  }

  /** Reads the output of one session. It throws {@link UdfException} for a whole batch. */
  interface Reader {
    /** Takes a message that is only lent. Returns whether that completes the batch's answers. */
    boolean add(ByteBuffer message, int calls);

    /** One answer for each call. The reader is then ready for the next batch. */
    List<Answer> take(int calls);
  }

  /** On the caller's thread. Throws {@link UdfException} for an input that cannot be sent. */
  Packed pack(@Nullable Object input);

  /** What {@link #pack} throws. */
  static UdfException.Builder refusal(String function, String cause) {
    return UdfException.builder(UdfException.Kind.INPUT, "Cannot call " + function + ": " + cause);
  }

  InputBatch batch(List<Packed> inputs);

  Reader reader(Set<Addition> agreed);

  /** Frees a result that its caller will never get. */
  default void discard(@Nullable Object result) {}
}

package io.udfdispatch.worker.run;

import io.udfdispatch.api.InputBatch;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.apache.spark.udf.worker.ExecutionError;
import org.jspecify.annotations.Nullable;

/**
 * A session as the function's thread sees it. Once the session has failed or is cancelled, {@link
 * #becomeInterruptible}, {@link #accept}, {@link #take} and {@link #send} throw {@link
 * CancellationException}.
 */
public interface Exchange {
  MessageLimit limit();

  /** From now on, stopping the session interrupts this thread. */
  void becomeInterruptible();

  /** Answers Init, and so opens the data phase. */
  void accept(Optional<ByteBuffer> initData);

  /** Waits for the next data message, which the caller closes. Null once the input has ended. */
  @Nullable ReceivedData take();

  /** Waits for room, and sends a data message. It has been written when this returns. */
  void send(InputBatch message);

  /** Reports an error and stops the session. Does nothing if it has stopped already. */
  void fail(ExecutionError error);

  /** Whether the session has failed or is cancelled. Any thread may ask. */
  boolean isStopped();
}

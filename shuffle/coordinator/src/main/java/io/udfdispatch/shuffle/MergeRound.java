package io.udfdispatch.shuffle;

import java.util.concurrent.CompletableFuture;
import org.osgi.annotation.versioning.ProviderType;

/**
 * One merge, from the wait for its pushes to its report. Thread-safe, and no method blocks.
 *
 * <p>It finalizes when {@link MergeOptions#pushedRatio} is reached, or {@link
 * MergeOptions#pushWait} after the last map has finished. News that is repeated, or that comes
 * after that, is ignored. A round whose maps will never finish must be cancelled.
 */
@ProviderType
public interface MergeRound {
  /**
   * A map task has finished.
   *
   * @throws IndexOutOfBoundsException if the shuffle has no such map
   */
  void mapFinished(int mapIndex);

  /**
   * A map task has pushed all that it will. It counts only if the merge id is this round's.
   *
   * @throws IndexOutOfBoundsException if it counts, and the shuffle has no such map
   */
  void pushFinished(int mergeId, int mapIndex);

  /** Ends the wait. */
  void finalizeNow();

  /**
   * Completes when every service has answered or failed, or else at the deadline. A service's
   * failure is part of the report. Cancelling the future cancels the round.
   */
  CompletableFuture<MergeReport> report();

  /**
   * Ends the wait, the calls and the late answers, and cancels the report unless it is complete. A
   * service that was asked already may still finalize.
   */
  void cancel();
}

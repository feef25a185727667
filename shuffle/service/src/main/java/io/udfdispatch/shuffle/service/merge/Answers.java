package io.udfdispatch.shuffle.service.merge;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/**
 * One application's answers to finalize. Of equal requests, the first makes the answer, and the
 * others get it without blocking their event loops. Thread-safe.
 */
final class Answers {
  private static final int OVERHEAD_BYTES = 128;

  private final NavigableMap<Long, CompletableFuture<ByteBuffer>> byMerge =
      new ConcurrentSkipListMap<>();
  private final AtomicLong bytes;

  /** Keeps its share of a total that all applications have in common. */
  Answers(AtomicLong bytes) {
    this.bytes = bytes;
  }

  /** The kept answer, or else the one that is now made. A failure is not kept. */
  CompletableFuture<ByteBuffer> get(int shuffleId, int mergeId, Supplier<ByteBuffer> finalizing) {
    long key = key(shuffleId, mergeId);
    CompletableFuture<ByteBuffer> answer = new CompletableFuture<>();
    CompletableFuture<ByteBuffer> kept = byMerge.putIfAbsent(key, answer);
    if (kept != null) {
      return kept;
    }
    try {
      ByteBuffer statuses = finalizing.get();
      bytes.addAndGet(weight(statuses));
      forgetUpTo(shuffleId, mergeId - 1);
      answer.complete(statuses);
    } catch (RuntimeException | Error e) {
      byMerge.remove(key, answer);
      answer.completeExceptionally(e);
    }
    return answer;
  }

  /** Of that merge of the shuffle, and of all earlier ones. */
  void forgetUpTo(int shuffleId, int mergeId) {
    if (mergeId >= 0) {
      forget(byMerge.subMap(key(shuffleId, 0), true, key(shuffleId, mergeId), true));
    }
  }

  void clear() {
    forget(byMerge);
  }

  int count() {
    return byMerge.size();
  }

  private void forget(Map<Long, CompletableFuture<ByteBuffer>> answers) {
    answers.forEach(
        (key, answer) -> {
          if (byMerge.remove(key, answer)) {
            var unused = answer.thenAccept(statuses -> bytes.addAndGet(-weight(statuses)));
          }
        });
  }

  private static long key(int shuffleId, int mergeId) {
    return ((long) shuffleId << Integer.SIZE) + mergeId;
  }

  private static long weight(ByteBuffer statuses) {
    return (long) OVERHEAD_BYTES + statuses.capacity();
  }
}

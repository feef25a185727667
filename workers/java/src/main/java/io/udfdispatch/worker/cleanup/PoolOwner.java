package io.udfdispatch.worker.cleanup;

import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ThreadPoolExecutor;

/**
 * Whose an executor or a timer is. Its threads do not tell, since a pool that all callers share
 * starts them in the group of whichever function uses it first.
 */
enum PoolOwner {
  FUNCTION,

  /** The JDK keeps this pool for all callers. */
  JDK,

  /** Code of the JDK or of the worker made this pool, and later functions may need it. */
  UNKNOWN;

  /** The classes that hold the thread factories which the JDK offers to programs. */
  private static final Set<String> PUBLIC_FACTORIES =
      Set.of(
          "java.util.concurrent.Executors",
          "java.util.concurrent.ForkJoinPool",
          "java.lang.ThreadBuilders");

  /** Those behind asynchronous channels, and behind the delays of a CompletableFuture. */
  private static final Set<String> SHARED_FACTORIES =
      Set.of("sun.nio.ch.ThreadPool", "java.util.concurrent.CompletableFuture");

  /** Judges an executor by its thread factory. */
  static PoolOwner of(ExecutorService executor) {
    if (executor instanceof ForkJoinPool pool) {
      return pool == ForkJoinPool.commonPool() ? JDK : ofFactory(pool.getFactory());
    }
    return ofFactory(((ThreadPoolExecutor) executor).getThreadFactory());
  }

  private static PoolOwner ofFactory(Object factory) {
    if (isFunctionCode(factory)) {
      return FUNCTION;
    }
    String holder = factory.getClass().getNestHost().getName();
    if (SHARED_FACTORIES.contains(holder)) {
      return JDK;
    }
    return PUBLIC_FACTORIES.contains(holder) ? FUNCTION : UNKNOWN;
  }

  /** Whether the object's class is neither the JDK's nor the worker's. */
  static boolean isFunctionCode(Object object) {
    ClassLoader loader = object.getClass().getClassLoader();
    return loader != null
        && loader != ClassLoader.getPlatformClassLoader()
        && loader != PoolOwner.class.getClassLoader();
  }
}

package io.udfdispatch.cli.run.parallel;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.support.Threads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;

/** Tasks that run at once, each on its own thread, and that all end when one fails. */
public final class Tasks implements AutoCloseable {
  /** An interrupted task has cancelled its session by then, or its worker has been killed. */
  private static final Duration THREADS_END = Duration.ofMinutes(1);

  private final List<Thread> running = new ArrayList<>();
  private final Threads threads;
  private final ExecutorCompletionService<Boolean> ended;
  private int unfinished;

  /** The name is part of each thread's name. */
  public Tasks(String name) {
    threads = new Threads(name);
    ended =
        new ExecutorCompletionService<>(
            task -> running.add(threads.start("" + running.size(), task)));
  }

  /** An interrupt must end the task. */
  public void start(Runnable task) {
    unfinished++;
    var unused = ended.submit(task, true);
  }

  /** Waits for every task so far, or throws the first failure as soon as there is one. */
  public void await() throws InterruptedException {
    try {
      for (; unfinished > 0; unfinished--) {
        var unused = ended.take().get();
      }
    } catch (ExecutionException failure) {
      if (failure.getCause() instanceof RuntimeException unchecked) {
        throw unchecked;
      }
      throw (Error) requireNonNull(failure.getCause());
    }
  }

  /** Ends the tasks that still run. */
  @Override
  public void close() {
    running.forEach(Thread::interrupt);
    var unused = threads.awaitEnd(THREADS_END);
  }
}

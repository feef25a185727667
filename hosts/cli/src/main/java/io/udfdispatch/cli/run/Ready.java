package io.udfdispatch.cli.run;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.cli.failure.Failure;
import io.udfdispatch.cli.run.parallel.Tasks;
import io.udfdispatch.tables.input.TableInput;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;

/** A loaded function and an open table. Each can take long, and each can fail. */
record Ready(Sessions sessions, TableInput table) implements AutoCloseable {
  /**
   * Does both at once, so that a fault in one shows without a wait for the other.
   *
   * @param isStdin such a table can be read only once, so it waits until the function is loaded
   */
  static Ready prepare(Supplier<Sessions> loading, Supplier<TableInput> opening, boolean isStdin) {
    AtomicReference<Sessions> sessions = new AtomicReference<>();
    AtomicReference<TableInput> table = new AtomicReference<>();
    boolean isReady = false;
    try (Tasks tasks = new Tasks("prepare")) {
      tasks.start(() -> sessions.set(loading.get()));
      if (isStdin) {
        tasks.await();
      }
      tasks.start(() -> table.set(opening.get()));
      tasks.await();
      isReady = true;
      return new Ready(requireNonNull(sessions.get()), requireNonNull(table.get()));
    } catch (InterruptedException interrupt) {
      throw Failure.ofInterrupt();
    } finally {
      TableInput opened = table.get();
      if (!isReady && opened != null) {
        opened.close();
      }
    }
  }

  @Override
  public void close() {
    table.close();
  }
}

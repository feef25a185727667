package io.udfdispatch.tables;

/** Where a table goes. */
public interface Output extends AutoCloseable {
  /** Starts to load DuckDB on another thread, so that the first row does not wait for it. */
  default void prepare() {
    DuckDbLibrary.loadInBackground();
  }

  /**
   * Writes the whole table, once, and then publishes it. What the table throws is rethrown as it
   * is.
   *
   * @return false if the reader at the other end went away first
   */
  boolean write(Batches table);

  /** Discards whatever was not published. May be repeated, and called from any thread. */
  @Override
  default void close() {}
}

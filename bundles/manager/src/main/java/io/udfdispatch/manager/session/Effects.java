package io.udfdispatch.manager.session;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.spi.BatchBuffer;
import io.udfdispatch.spi.EngineEvent;
import io.udfdispatch.spi.WorkerStream.Ending;

/** What the state machine asks for. It is carried out in order, once the lock is free. */
interface Effects {
  void send(EngineEvent event);

  void request();

  void release(BatchBuffer batch);

  void abandon(BatchBuffer batch);

  /** Closes the stream that had this failure, and opens another on a new worker. */
  void replaceStream(UdfException failure);

  /** The last effect on the stream, asked for exactly once. */
  void close(Ending ending);
}

package io.udfdispatch.worker.run;

import java.nio.ByteBuffer;

/** One data message, in the transport's memory until it is closed. */
public record ReceivedData(ByteBuffer bytes, Runnable release) implements AutoCloseable {
  @Override
  public void close() {
    release.run();
  }
}

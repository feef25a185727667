package io.udfdispatch.frames.engine;

import io.udfdispatch.spi.BatchBuffer;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicBoolean;

/** A buffer that is released or abandoned at most once. */
final class OnceReleased implements BatchBuffer {
  private final ByteBuffer bytes;
  private final Runnable onRelease;
  private final Runnable onAbandon;
  private final AtomicBoolean released = new AtomicBoolean();

  OnceReleased(ByteBuffer bytes, Runnable onRelease, Runnable onAbandon) {
    this.bytes = bytes;
    this.onRelease = onRelease;
    this.onAbandon = onAbandon;
  }

  @Override
  public ByteBuffer bytes() {
    return bytes;
  }

  @Override
  public void release() {
    if (!released.getAndSet(true)) {
      onRelease.run();
    }
  }

  @Override
  public void abandon() {
    if (!released.getAndSet(true)) {
      onAbandon.run();
    }
  }
}

package io.udfdispatch.process.pipes;

import java.nio.ByteBuffer;

/** Memory that one worker can map too. */
public interface Mapping {
  /** All of it. Its size is a multiple of 128. */
  ByteBuffer bytes();

  /** Where the worker finds it. */
  String path();

  /**
   * Gives it back to the system, except for the bytes from {@code keptFrom} up to {@code keptTo}.
   * Those stay readable until the garbage collector frees them. Called once, from any thread.
   */
  void close(int keptFrom, int keptTo);
}

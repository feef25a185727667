package io.udfdispatch.process.pipes;

import io.udfdispatch.frames.Growth;
import java.nio.ByteBuffer;
import java.util.Optional;

/** Memory that one worker can map too. */
public interface Mapping {
  /** The two halves, and then the room for growth, which has no pages yet. */
  ByteBuffer bytes();

  /** That of the two halves together, a multiple of 128. */
  int size();

  /** The room for growth that each end has, or 0. */
  int growthBytes();

  /** The host's account of the room for growth, if there is any. Called once. */
  Optional<Growth> growth();

  /** Where the worker finds it. */
  String path();

  /**
   * Gives it back to the system, except for the bytes from {@code keptFrom} up to {@code keptTo}.
   * Those stay readable until the garbage collector frees them. Called once, from any thread.
   */
  void close(int keptFrom, int keptTo);
}

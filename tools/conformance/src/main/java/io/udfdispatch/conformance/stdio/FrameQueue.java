package io.udfdispatch.conformance.stdio;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayDeque;
import java.util.Deque;

/** Frames on their way to stdin, so that a worker that does not read holds up no rule. */
final class FrameQueue {
  /** Several times what any rule sends. */
  private static final int MAX_FRAMES = 100_000;

  private final Deque<ByteString> frames = new ArrayDeque<>();
  private boolean opened;
  private boolean closed;

  /** Lets the writing begin, with this frame. */
  synchronized void open(Frame first) {
    frames.addFirst(first.bytes());
    opened = true;
    notifyAll();
  }

  void add(Frame frame) {
    add(frame.bytes());
  }

  synchronized void add(ByteString frame) {
    if (!closed) {
      frames.add(frame);
      notifyAll();
    }
  }

  synchronized boolean isOverfull() {
    return frames.size() > MAX_FRAMES;
  }

  /** What has been added is still written. */
  synchronized void close() {
    closed = true;
    notifyAll();
  }

  /** Writes until this is closed or the worker is gone, and closes stdin. */
  void writeTo(OutputStream stdin) {
    try (stdin) {
      for (ByteString frame = take(); !frame.isEmpty(); frame = take()) {
        frame.writeTo(stdin);
        stdin.flush();
      }
    } catch (IOException e) {
      // What became of the worker shows on its stdout and in its exit.
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      close();
    }
  }

  /** Empty after the last frame. */
  private synchronized ByteString take() throws InterruptedException {
    while (!closed && (!opened || frames.isEmpty())) {
      wait();
    }
    return opened && !frames.isEmpty() ? frames.remove() : ByteString.EMPTY;
  }
}

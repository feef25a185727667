package io.udfdispatch.process.pipes;

import io.udfdispatch.frames.FrameException;
import io.udfdispatch.frames.FrameKind;
import io.udfdispatch.frames.FrameReader;
import io.udfdispatch.frames.FrameReader.Header;
import io.udfdispatch.frames.SpareArrays;
import io.udfdispatch.spi.BatchBuffer;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Hands each frame that follows a worker's HELLO to whom it is for. Runs on the reader. */
final class Receiver {
  private final FrameReader frames;
  private final PipeConnection connection;
  private final Outbox outbox;
  private final @Nullable SharedBatches memory;
  private final SpareArrays arrays = new SpareArrays();

  /** The memory is null unless the worker has accepted it. */
  Receiver(
      FrameReader frames,
      PipeConnection connection,
      Outbox outbox,
      @Nullable SharedBatches memory) {
    this.frames = frames;
    this.connection = connection;
    this.outbox = outbox;
    this.memory = memory;
  }

  /** Returns when the worker's stdout ends. */
  void run() throws IOException {
    for (Optional<Header> next = frames.next(); next.isPresent(); next = frames.next()) {
      receive(next.get());
      if (outbox.isIgnored()) {
        throw new FrameException("goes on sending, but does not read its stdin");
      }
    }
  }

  private void receive(Header head) throws IOException {
    switch (head.kind()) {
      case HELLO -> throw new FrameException("sent a second HELLO");
      case OPEN, RESET -> throw new FrameException("sent " + head.kind() + ", which is the host's");
      case MANAGE -> connection.onAnswer(frames.read(head));
      case FREE -> memory(head).onFree(frames.read(head).number(0));
      case SHARED -> receiveShared(head, connection.stream(head.stream()));
      case MESSAGE, DATA, CREDIT, END -> receive(head, connection.stream(head.stream()));
    }
  }

  private void receive(Header head, @Nullable PipeStream stream) throws IOException {
    if (stream == null) {
      frames.skip(head);
    } else if (head.kind() == FrameKind.CREDIT) {
      stream.onCredit(frames.read(head).number(0));
    } else if (head.kind() == FrameKind.END) {
      stream.onEnd();
    } else if (!stream.admits(head.kind(), head.length())) {
      frames.skip(head);
    } else if (head.kind() == FrameKind.MESSAGE) {
      stream.onMessage(frames.read(head).body());
    } else if (head.length() == 0) {
      throw new FrameException("sent a DATA frame without bytes");
    } else {
      stream.onBatch(new HeapBatch(frames.read(head, arrays).body(), arrays));
    }
  }

  private void receiveShared(Header head, @Nullable PipeStream stream) throws IOException {
    BatchBuffer batch = memory(head).receive(frames.read(head));
    if (stream != null && stream.admits(head.kind(), batch.bytes().remaining())) {
      stream.onBatch(batch);
    } else {
      batch.release();
    }
  }

  private SharedBatches memory(Header head) throws FrameException {
    if (memory == null) {
      throw new FrameException("sent " + head.kind() + ", but no shared memory was agreed");
    }
    return memory;
  }
}

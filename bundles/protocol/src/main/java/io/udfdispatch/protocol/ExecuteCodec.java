package io.udfdispatch.protocol;

import com.google.protobuf.InvalidProtocolBufferException;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.protocol.wire.Requests;
import io.udfdispatch.protocol.wire.Responses;
import io.udfdispatch.spi.BatchBuffer;
import io.udfdispatch.spi.EngineEvent;
import io.udfdispatch.spi.WorkerEvent;
import io.udfdispatch.support.wire.DataFraming;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import org.apache.spark.udf.worker.UdfResponse;

/**
 * Stream events to and from the messages of the protocol's Execute call. Thread-safe. It never
 * blocks, and copies no batch that is alone in its message.
 */
public final class ExecuteCodec {
  /** The call's full name in gRPC. */
  public static final String METHOD = "org.apache.spark.udf.worker.UdfWorker/Execute";

  /** The most by which a data message is larger than its batch. */
  public static final int DATA_OVERHEAD = DataFraming.LONGEST_HEADER;

  private ExecuteCodec() {}

  /**
   * Returns a {@code UdfRequest}, in pieces to be written one after another. A batch's piece is a
   * view of its buffer, so release that only after the writing.
   */
  public static List<ByteBuffer> encode(EngineEvent event) {
    if (event instanceof EngineEvent.Data data) {
      ByteBuffer batch = data.batch().bytes().slice();
      return List.of(DataFraming.header(batch.remaining()), batch);
    }
    return List.of(ByteBuffer.wrap(Requests.control(event).toByteArray()));
  }

  /**
   * Reads a {@code UdfResponse}, and takes over its buffer: either it is released here, or with the
   * batch of the returned event.
   *
   * @return empty for a kind of message that a later protocol has added, which is to be skipped
   * @throws UdfException of {@link UdfException.Kind#PROTOCOL} if it is malformed or empty
   */
  public static Optional<WorkerEvent> decode(BatchBuffer message) {
    Optional<ByteBuffer> batch = DataFraming.batchOf(message.bytes());
    if (batch.isPresent()) {
      return Optional.of(new WorkerEvent.Data(new Part(batch.get(), message)));
    }
    try {
      return Responses.event(UdfResponse.parseFrom(message.bytes().slice()));
    } catch (InvalidProtocolBufferException e) {
      throw Responses.malformed("UdfResponse", e);
    } finally {
      message.release();
    }
  }

  private record Part(ByteBuffer bytes, BatchBuffer whole) implements BatchBuffer {
    @Override
    public void release() {
      whole.release();
    }

    @Override
    public void abandon() {
      whole.abandon();
    }
  }
}

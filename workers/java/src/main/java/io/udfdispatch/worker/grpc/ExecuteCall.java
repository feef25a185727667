package io.udfdispatch.worker.grpc;

import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.Status;
import io.udfdispatch.api.InputBatch;
import io.udfdispatch.support.wire.DataFraming;
import io.udfdispatch.transport.OutboundMessage;
import io.udfdispatch.worker.protocol.Link;
import io.udfdispatch.worker.protocol.Session;
import io.udfdispatch.worker.protocol.Worker;
import java.io.InputStream;
import java.nio.ByteBuffer;
import org.apache.spark.udf.worker.UdfControlResponse;
import org.apache.spark.udf.worker.UdfResponse;

/** Joins one Execute call to its session. gRPC calls the listener on the call's event loop. */
final class ExecuteCall extends ServerCall.Listener<InputStream> {
  /** Output that may wait in the transport before the function is held back. */
  private static final int MAX_UNSENT_BYTES = 1 << 20;

  private final RequestReader requests;
  private final Session session;

  ExecuteCall(ServerCall<?, InputStream> call, Worker worker, RequestReader requests) {
    this.requests = requests;
    call.setOnReadyThreshold(MAX_UNSENT_BYTES);
    call.sendHeaders(new Metadata());
    session = worker.open(new CallLink(call));
  }

  @Override
  public void onMessage(InputStream message) {
    requests.read(message, session.longestMessage()).accept(session);
  }

  @Override
  public void onHalfClose() {
    session.onHalfClose();
  }

  @Override
  public void onReady() {
    session.onWritable();
  }

  @Override
  public void onCancel() {
    session.onDropped();
  }

  /** Also follows a close by gRPC itself, as for a message beyond its limit. */
  @Override
  public void onComplete() {
    session.onDropped();
  }

  private static final class CallLink implements Link {
    private final ServerCall<?, InputStream> call;

    /** gRPC takes only arrays, and has copied one when sendMessage returns, so one will do. */
    private ByteBuffer frame = ByteBuffer.allocate(0);

    CallLink(ServerCall<?, InputStream> call) {
      this.call = call;
    }

    /** On the event loop this is reached only from a callback, and gRPC does not nest those. */
    @Override
    public void requestNext() {
      call.request(1);
    }

    @Override
    public boolean isWritable() {
      return call.isReady();
    }

    @Override
    public void send(UdfControlResponse response) {
      byte[] message = UdfResponse.newBuilder().setControl(response).build().toByteArray();
      call.sendMessage(OutboundMessage.of(ByteBuffer.wrap(message)));
    }

    @Override
    public void send(InputBatch data) {
      int needed = DataFraming.LONGEST_HEADER + data.size();
      if (frame.capacity() < needed) {
        frame = ByteBuffer.allocate(needed + needed / 8);
      }
      frame.clear().put(DataFraming.header(data.size()));
      data.writeTo(frame.limit(frame.position() + data.size()));
      call.sendMessage(OutboundMessage.of(frame.flip()));
    }

    @Override
    public void close() {
      call.close(Status.OK, new Metadata());
    }
  }
}

package io.udfdispatch.worker.grpc;

import com.google.protobuf.InvalidProtocolBufferException;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.Status;
import io.udfdispatch.worker.protocol.Worker;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.apache.spark.udf.worker.WorkerRequest;
import org.apache.spark.udf.worker.WorkerResponse;

/** One Manage call, answered on the event loop, where no function ever runs. */
final class ManageCall extends ServerCall.Listener<ByteBuffer> {
  private final ServerCall<ByteBuffer, ByteBuffer> call;
  private final Worker worker;
  private ByteBuffer request = ByteBuffer.allocate(0);

  ManageCall(ServerCall<ByteBuffer, ByteBuffer> call, Worker worker) {
    this.call = call;
    this.worker = worker;
    call.request(1);
  }

  @Override
  public void onMessage(ByteBuffer message) {
    request = message;
  }

  @Override
  public void onHalfClose() {
    call.close(answer(), new Metadata());
  }

  private Status answer() {
    Optional<WorkerResponse> response;
    try {
      response = worker.manage(WorkerRequest.parseFrom(request));
    } catch (InvalidProtocolBufferException e) {
      return Status.INVALID_ARGUMENT.withDescription("Not a WorkerRequest: " + e.getMessage());
    }
    if (response.isEmpty()) {
      return Status.UNIMPLEMENTED.withDescription("This worker knows Heartbeat and Shutdown only");
    }
    call.sendHeaders(new Metadata());
    call.sendMessage(Frames.of(response.get()));
    return Status.OK;
  }
}

package io.udfdispatch.worker.grpc;

import com.google.protobuf.InvalidProtocolBufferException;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.Status;
import io.udfdispatch.transport.OutboundMessage;
import io.udfdispatch.worker.protocol.Worker;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.apache.spark.udf.worker.WorkerRequest;
import org.apache.spark.udf.worker.WorkerResponse;

/** One Manage call, answered on the event loop, where no function ever runs. */
final class ManageCall extends ServerCall.Listener<InputStream> {
  /** What becomes of a caller's Shutdown. */
  enum Shutdown {
    OBEYED,
    REFUSED
  }

  private final ServerCall<?, InputStream> call;
  private final Worker worker;
  private final Shutdown shutdown;
  private byte[] request = new byte[0];

  ManageCall(ServerCall<?, InputStream> call, Worker worker, Shutdown shutdown) {
    this.call = call;
    this.worker = worker;
    this.shutdown = shutdown;
    call.request(1);
  }

  @Override
  public void onMessage(InputStream message) {
    try {
      request = message.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void onHalfClose() {
    call.close(answer(), new Metadata());
  }

  private Status answer() {
    WorkerRequest parsed;
    try {
      parsed = WorkerRequest.parseFrom(request);
    } catch (InvalidProtocolBufferException e) {
      return Status.INVALID_ARGUMENT.withDescription("Not a WorkerRequest: " + e.getMessage());
    }
    if (parsed.hasShutdown() && shutdown == Shutdown.REFUSED) {
      return Status.PERMISSION_DENIED.withDescription("Only its operator stops this worker");
    }
    Optional<WorkerResponse> response = worker.manage(parsed);
    if (response.isEmpty()) {
      return Status.UNIMPLEMENTED.withDescription("This worker knows Heartbeat and Shutdown only");
    }
    call.sendHeaders(new Metadata());
    call.sendMessage(OutboundMessage.of(ByteBuffer.wrap(response.get().toByteArray())));
    return Status.OK;
  }
}

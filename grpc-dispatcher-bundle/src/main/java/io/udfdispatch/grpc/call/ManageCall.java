package io.udfdispatch.grpc.call;

import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.Status;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.transport.OutboundMessage;
import io.udfdispatch.transport.RawMethods;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** One request and its answer on the Manage call. */
final class ManageCall extends ClientCall.Listener<InputStream> {
  private final CompletableFuture<ByteBuffer> answer = new CompletableFuture<>();

  private ManageCall() {}

  static CompletionStage<ByteBuffer> start(WorkerChannel worker, ByteBuffer request) {
    ManageCall listener = new ManageCall();
    return CompletableFuture.runAsync(() -> listener.send(worker, request), worker.loop())
        .thenCompose(sent -> listener.answer);
  }

  private void send(WorkerChannel worker, ByteBuffer request) {
    ClientCall<InputStream, InputStream> call =
        worker.startCall(RawMethods.MANAGE, CallOptions.DEFAULT, this);
    // With a request for a second message, a surplus answer cannot keep the call from closing.
    call.request(2);
    call.sendMessage(OutboundMessage.of(request));
    call.halfClose();
  }

  @Override
  public void onMessage(InputStream message) {
    try {
      answer.complete(ByteBuffer.wrap(message.readAllBytes()));
    } catch (IOException e) {
      answer.completeExceptionally(e);
    }
  }

  @Override
  public void onClose(Status status, Metadata trailers) {
    answer.completeExceptionally(
        UdfException.of(Kind.TRANSPORT, "The worker did not answer: " + status.getCode() + "."));
  }
}

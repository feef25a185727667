package io.udfdispatch.grpc.call;

import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.netty.channel.EventLoop;
import io.udfdispatch.spi.StreamListener;
import io.udfdispatch.spi.StreamOptions;
import io.udfdispatch.spi.WorkerStream;
import io.udfdispatch.transport.RawMethods;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.concurrent.CompletionStage;

/**
 * A channel to a worker, with what its calls need.
 *
 * @param loop where the channel does its work, and runs its callbacks
 * @param token sent with each call, if the worker was given one
 */
public record WorkerChannel(
    Channel channel,
    EventLoop loop,
    Optional<String> token,
    BufferPool buffers,
    Explainer explainer) {
  /** Opens an Execute stream. Any thread may call this. */
  public WorkerStream execute(StreamOptions options, StreamListener listener) {
    ExecuteStream stream = new ExecuteStream(this, options, listener);
    stream.start();
    return stream;
  }

  /** Makes a Manage call, which has no deadline but ends with the channel. For any thread. */
  public CompletionStage<ByteBuffer> manage(ByteBuffer request) {
    return ManageCall.start(this, request);
  }

  ClientCall<InputStream, InputStream> startCall(
      MethodDescriptor<InputStream, InputStream> method,
      CallOptions options,
      ClientCall.Listener<InputStream> listener) {
    if (!loop.inEventLoop()) {
      throw new IllegalStateException("Calls belong to the event loop.");
    }
    Metadata headers = new Metadata();
    token.ifPresent(secret -> headers.put(RawMethods.AUTHORIZATION, "Bearer " + secret));
    ClientCall<InputStream, InputStream> call = channel.newCall(method, options);
    call.start(listener, headers);
    return call;
  }
}

package io.udfdispatch.benchmarks.baseline;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import io.grpc.CallOptions;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.StreamObserver;
import io.udfdispatch.benchmarks.measure.ChildProcess;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Unary calls in JSON from stock grpc-java, to a server of its own on a Unix socket. */
public final class Sidecar<I, O> implements AutoCloseable {
  private static final Gson GSON = new Gson();
  private static final int TIMEOUT_SECONDS = 30;

  private final MethodDescriptor<I, O> method;
  private final ChildProcess server;
  private final ManagedChannel channel;

  /** The socket's path is added to the server's command. */
  public Sidecar(ProcessBuilder command, Path socket, Class<I> input, Class<O> output)
      throws IOException {
    method =
        MethodDescriptor.newBuilder(new Json<>(input), new Json<>(output))
            .setType(MethodDescriptor.MethodType.UNARY)
            .setFullMethodName("Sidecar/Score")
            .build();
    command.command().add(socket.toString());
    server = ChildProcess.startServer(command);
    channel =
        Grpc.newChannelBuilder("unix://" + socket, InsecureChannelCredentials.create())
            .overrideAuthority("localhost")
            .build();
  }

  /** It has a deadline, as a handle's call has. */
  public O call(I input) {
    return ClientCalls.blockingUnaryCall(channel, method, options(), input);
  }

  public CompletableFuture<O> callAsync(I input) {
    CompletableFuture<O> result = new CompletableFuture<>();
    ClientCalls.asyncUnaryCall(
        channel.newCall(method, options()),
        input,
        new StreamObserver<>() {
          @Override
          public void onNext(O value) {
            result.complete(value);
          }

          @Override
          public void onError(Throwable failure) {
            result.completeExceptionally(failure);
          }

          @Override
          public void onCompleted() {
            // The value has come already.
          }
        });
    return result;
  }

  private static CallOptions options() {
    return CallOptions.DEFAULT.withDeadlineAfter(TIMEOUT_SECONDS, TimeUnit.SECONDS);
  }

  @Override
  public void close() {
    channel.shutdownNow();
    server.close();
  }

  private record Json<T>(Class<T> type) implements MethodDescriptor.Marshaller<T> {
    @Override
    public InputStream stream(T value) {
      return new ByteArrayInputStream(GSON.toJson(value).getBytes(UTF_8));
    }

    @Override
    public T parse(InputStream stream) {
      try {
        return GSON.fromJson(new String(stream.readAllBytes(), UTF_8), type);
      } catch (IOException failure) {
        throw new UncheckedIOException(failure);
      }
    }
  }
}

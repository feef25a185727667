package io.udfdispatch.conformance.grpc;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.Status;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import org.apache.spark.udf.worker.UdfRequest;
import org.apache.spark.udf.worker.UdfResponse;
import org.apache.spark.udf.worker.WorkerRequest;
import org.apache.spark.udf.worker.WorkerResponse;

/** The UdfWorker service, for which Spark's jar has messages but no stubs. */
public final class Methods {
  public static final String SERVICE = "org.apache.spark.udf.worker.UdfWorker";

  public static final MethodDescriptor<UdfRequest, UdfResponse> EXECUTE =
      method("Execute", MethodType.BIDI_STREAMING, UdfRequest.parser(), UdfResponse.parser());

  public static final MethodDescriptor<WorkerRequest, WorkerResponse> MANAGE =
      method("Manage", MethodType.UNARY, WorkerRequest.parser(), WorkerResponse.parser());

  public static final Metadata.Key<String> AUTHORIZATION =
      Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);

  private Methods() {}

  private static <Q extends MessageLite, A extends MessageLite> MethodDescriptor<Q, A> method(
      String name, MethodType type, Parser<Q> requests, Parser<A> answers) {
    return MethodDescriptor.newBuilder(new Marshaller<>(requests), new Marshaller<>(answers))
        .setFullMethodName(MethodDescriptor.generateFullMethodName(SERVICE, name))
        .setType(type)
        .build();
  }

  private record Marshaller<T extends MessageLite>(Parser<T> parser)
      implements MethodDescriptor.Marshaller<T> {
    @Override
    public InputStream stream(T message) {
      return new ByteArrayInputStream(message.toByteArray());
    }

    @Override
    public T parse(InputStream bytes) {
      try {
        return parser.parseFrom(bytes);
      } catch (InvalidProtocolBufferException e) {
        throw Status.INTERNAL
            .withDescription("not a message of the protocol")
            .withCause(e)
            .asRuntimeException();
      }
    }
  }
}

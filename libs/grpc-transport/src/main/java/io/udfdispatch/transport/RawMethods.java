package io.udfdispatch.transport;

import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.Marshaller;
import io.grpc.MethodDescriptor.MethodType;
import java.io.InputStream;

/** The worker protocol's gRPC calls, with messages that gRPC passes on without parsing them. */
public final class RawMethods {
  public static final String SERVICE = "org.apache.spark.udf.worker.UdfWorker";

  /** The header that carries a caller's token, after "Bearer ". */
  public static final Metadata.Key<String> AUTHORIZATION =
      Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);

  private static final Marshaller<InputStream> RAW =
      new Marshaller<>() {
        @Override
        public InputStream stream(InputStream message) {
          return message;
        }

        // gRPC closes the stream once the listener's onMessage has returned.
        @Override
        public InputStream parse(InputStream message) {
          return message;
        }
      };

  public static final MethodDescriptor<InputStream, InputStream> EXECUTE =
      method(MethodType.BIDI_STREAMING, SERVICE + "/Execute");
  public static final MethodDescriptor<InputStream, InputStream> MANAGE =
      method(MethodType.UNARY, SERVICE + "/Manage");

  private RawMethods() {}

  private static MethodDescriptor<InputStream, InputStream> method(MethodType type, String name) {
    return MethodDescriptor.newBuilder(RAW, RAW).setType(type).setFullMethodName(name).build();
  }
}

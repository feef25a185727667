package io.udfdispatch.worker.grpc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import io.udfdispatch.transport.RawMethods;
import java.security.MessageDigest;
import java.util.Objects;

/** Turns away a caller without the token, before any of its messages is read. */
final class TokenCheck implements ServerInterceptor {
  private final byte[] expected;

  TokenCheck(String token) {
    expected = ("Bearer " + token).getBytes(UTF_8);
  }

  @Override
  public <Q, R> ServerCall.Listener<Q> interceptCall(
      ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
    // The time taken depends on the length of the first argument alone, which is the caller's.
    byte[] given = Objects.toString(headers.get(RawMethods.AUTHORIZATION), "").getBytes(UTF_8);
    if (MessageDigest.isEqual(given, expected)) {
      return next.startCall(call, headers);
    }
    call.close(
        Status.UNAUTHENTICATED.withDescription(
            "This worker needs the header \"authorization: Bearer TOKEN\" with its token"),
        new Metadata());
    return new ServerCall.Listener<>() {};
  }
}

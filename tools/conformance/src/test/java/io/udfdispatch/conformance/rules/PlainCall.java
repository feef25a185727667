package io.udfdispatch.conformance.rules;

import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.ServerCall;

/** A call without gRPC behind it, so that the same test sessions can be served in frames. */
abstract class PlainCall<I, O> extends ServerCall<I, O> {
  @Override
  public void request(int messages) {}

  @Override
  public void sendHeaders(Metadata headers) {}

  @Override
  public boolean isCancelled() {
    return false;
  }

  @Override
  public MethodDescriptor<I, O> getMethodDescriptor() {
    throw new UnsupportedOperationException();
  }
}

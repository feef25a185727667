/**
 * The protocol's two gRPC calls, on any channel.
 *
 * <p>One threading rule: a call is touched only on its channel's event loop, where its callbacks
 * run too. So nothing here needs a lock, and no caller's thread ever runs gRPC or Netty.
 */
@NullMarked
package io.udfdispatch.grpc.call;

import org.jspecify.annotations.NullMarked;

/**
 * The {@code grpc-direct} dispatcher: gRPC to workers that the supervisor starts on this machine.
 */
@NullMarked
package io.udfdispatch.grpc.direct;

import org.jspecify.annotations.NullMarked;

/** The worker as a gRPC server, on a Unix socket or a loopback port. */
@NullMarked
package io.udfdispatch.worker.grpc;

import org.jspecify.annotations.NullMarked;

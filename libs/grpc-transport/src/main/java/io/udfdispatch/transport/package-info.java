/** How both ends of a gRPC connection use Netty: its transport, its buffers and the peer check. */
@NullMarked
package io.udfdispatch.transport;

import org.jspecify.annotations.NullMarked;

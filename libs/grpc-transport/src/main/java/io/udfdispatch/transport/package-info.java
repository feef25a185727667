/** What both ends of a gRPC connection share: the calls, mutual TLS, and how they use Netty. */
@NullMarked
package io.udfdispatch.transport;

import org.jspecify.annotations.NullMarked;

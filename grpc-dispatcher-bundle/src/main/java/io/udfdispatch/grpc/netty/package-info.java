/** Netty's event loops and socket types. */
@NullMarked
package io.udfdispatch.grpc.netty;

import org.jspecify.annotations.NullMarked;

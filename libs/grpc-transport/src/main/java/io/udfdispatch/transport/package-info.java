/** What both ends of a gRPC connection set in Netty, where gRPC's builders have no setting. */
@NullMarked
package io.udfdispatch.transport;

import org.jspecify.annotations.NullMarked;

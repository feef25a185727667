/**
 * The wire on a stock grpc-java client. It shares no code with the engine's transport, so that a
 * misreading of the protocol there cannot excuse the same one in a worker.
 */
@NullMarked
package io.udfdispatch.conformance.grpc;

import org.jspecify.annotations.NullMarked;

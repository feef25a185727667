/**
 * The wire on a stock grpc-java client. It shares no code with the engine's transport, so that a
 * mistake in the engine cannot hide the same mistake in a worker.
 */
@NullMarked
package io.udfdispatch.conformance.grpc;

import org.jspecify.annotations.NullMarked;

/**
 * The {@code grpc-remote} dispatcher: sessions on workers that somebody else runs.
 *
 * <p>A dispatcher's admission queue has one thread, which tracks the claims, reads the credentials
 * and calls the service registry. So none of that runs on a caller's thread or on an event loop.
 */
@NullMarked
package io.udfdispatch.grpc.remote;

import org.jspecify.annotations.NullMarked;

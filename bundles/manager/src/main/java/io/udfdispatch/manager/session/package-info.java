/**
 * The engine's side of one execution, over any {@link io.udfdispatch.spi.WorkerStream}.
 *
 * <p>One threading rule: state changes under the session's lock, and neither the caller's code nor
 * a dispatcher's is ever called with it held.
 */
@NullMarked
package io.udfdispatch.manager.session;

import org.jspecify.annotations.NullMarked;

/** The worker's side of the protocol, for any transport. */
@NullMarked
package io.udfdispatch.worker.protocol;

import org.jspecify.annotations.NullMarked;

/** Spark's RPC, as far as finalizing needs it. Nothing here trusts a length that it has read. */
@NullMarked
package io.udfdispatch.shuffle.coordinator.wire;

import org.jspecify.annotations.NullMarked;

/** All that the rules know of a worker: Spark's messages, on no transport in particular. */
@NullMarked
package io.udfdispatch.conformance.wire;

import org.jspecify.annotations.NullMarked;

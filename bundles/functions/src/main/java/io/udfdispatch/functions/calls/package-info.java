/** A handle: its waiting calls, and the sessions that answer them in batches. */
@NullMarked
package io.udfdispatch.functions.calls;

import org.jspecify.annotations.NullMarked;

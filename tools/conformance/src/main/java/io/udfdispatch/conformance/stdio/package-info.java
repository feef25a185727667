/**
 * The wire on a worker's stdin and stdout, as docs/frames.md has it. It shares no code with the
 * engine's frames, so that a mistake in the engine cannot hide the same mistake in a worker.
 */
@NullMarked
package io.udfdispatch.conformance.stdio;

import org.jspecify.annotations.NullMarked;

/**
 * The wire on a worker's stdin and stdout, as docs/frames.md has it. It shares no code with the
 * engine's frames, so that a misreading of the format there cannot excuse the same one in a worker.
 */
@NullMarked
package io.udfdispatch.conformance.stdio;

import org.jspecify.annotations.NullMarked;

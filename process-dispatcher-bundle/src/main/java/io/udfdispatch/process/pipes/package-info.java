/**
 * The host's end of the frames, as a connector for the supervisor. Each worker has one thread that
 * reads its stdout and one that writes its stdin. The reader never waits for a session or for the
 * writer, which is why a worker's writes cannot block for long.
 */
@NullMarked
package io.udfdispatch.process.pipes;

import org.jspecify.annotations.NullMarked;

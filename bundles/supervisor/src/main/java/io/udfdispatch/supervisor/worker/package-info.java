/** One worker from birth to death, and the stream that runs on it. */
@NullMarked
package io.udfdispatch.supervisor.worker;

import org.jspecify.annotations.NullMarked;

/** The stream that a session gets: a transport's stream on a worker from a pool. */
@NullMarked
package io.udfdispatch.supervisor.stream;

import org.jspecify.annotations.NullMarked;

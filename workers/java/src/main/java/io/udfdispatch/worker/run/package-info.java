/** Runs one function over one session's data, on the session's own thread. */
@NullMarked
package io.udfdispatch.worker.run;

import org.jspecify.annotations.NullMarked;

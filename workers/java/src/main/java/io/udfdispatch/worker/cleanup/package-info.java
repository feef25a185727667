/**
 * Ends what a function has left in the JVM, so that the next function finds the worker as it was.
 * {@link io.udfdispatch.worker.cleanup.SharedJvm} is the way in.
 */
@NullMarked
package io.udfdispatch.worker.cleanup;

import org.jspecify.annotations.NullMarked;

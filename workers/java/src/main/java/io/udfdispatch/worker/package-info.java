/**
 * What a Java function implements and sees: {@link io.udfdispatch.worker.BatchFunction} or {@link
 * io.udfdispatch.worker.StreamFunction}, and {@link io.udfdispatch.worker.FunctionContext}.
 *
 * <p>A function is a class. Unless it is {@link io.udfdispatch.worker.Kept} or its constructor
 * takes parameters, each session gets a new instance, and calls it on one thread. If it is {@link
 * AutoCloseable}, it is closed when the session ends, however it ends. The subpackages are the
 * worker's internals.
 */
@Version("1.1.0")
@NullMarked
package io.udfdispatch.worker;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.versioning.Version;

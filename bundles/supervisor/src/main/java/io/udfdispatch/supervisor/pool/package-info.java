/**
 * Which session gets which worker, and when workers start and retire. It starts no thread or
 * process itself.
 */
@NullMarked
package io.udfdispatch.supervisor.pool;

import org.jspecify.annotations.NullMarked;

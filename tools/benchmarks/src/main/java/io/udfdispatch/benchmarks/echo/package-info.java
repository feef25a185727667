/** Batches sent to another process and back, and checked. */
@NullMarked
package io.udfdispatch.benchmarks.echo;

import org.jspecify.annotations.NullMarked;

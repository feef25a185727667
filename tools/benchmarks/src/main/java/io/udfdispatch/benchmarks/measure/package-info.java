/** Warming up, taking turns, and summing up rounds. */
@NullMarked
package io.udfdispatch.benchmarks.measure;

import org.jspecify.annotations.NullMarked;

/** The benchmarks, each of which sets up its sides and names its target. */
@NullMarked
package io.udfdispatch.benchmarks.cases;

import org.jspecify.annotations.NullMarked;

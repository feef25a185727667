/** Speed, each figure beside a baseline from the same run. */
@NullMarked
package io.udfdispatch.benchmarks;

import org.jspecify.annotations.NullMarked;

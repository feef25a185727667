/** The baselines that the product is compared with. Nothing here uses a dispatcher. */
@NullMarked
package io.udfdispatch.benchmarks.baseline;

import org.jspecify.annotations.NullMarked;

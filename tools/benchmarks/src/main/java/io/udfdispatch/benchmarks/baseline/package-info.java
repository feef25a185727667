/** What the product is held against. Nothing here uses a dispatcher. */
@NullMarked
package io.udfdispatch.benchmarks.baseline;

import org.jspecify.annotations.NullMarked;

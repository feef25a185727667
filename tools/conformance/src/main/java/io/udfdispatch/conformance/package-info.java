/** Runs any worker through the worker's side of Spark's UDF protocol. */
@NullMarked
package io.udfdispatch.conformance;

import org.jspecify.annotations.NullMarked;

/** Results as a table, as JSON and as a chart. */
@NullMarked
package io.udfdispatch.benchmarks.report;

import org.jspecify.annotations.NullMarked;

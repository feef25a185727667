/**
 * Runs a function on several workers at once, and keeps the rows in order.
 *
 * <p>The protocol does not pair outputs with inputs, so batches that were dealt out in turn could
 * not be put back in order. Instead each worker gets one contiguous part of the table, as a Spark
 * task gets a partition, and the parts' results are joined. Both wait on disk, so memory stays
 * flat.
 */
@NullMarked
package io.udfdispatch.cli.run.parallel;

import org.jspecify.annotations.NullMarked;

/**
 * Reads tables that are text: CSV, TSV and JSON Lines, as people and programs save them.
 *
 * <p>A file is read twice. The first pass infers each column's type from all of its values, and
 * finds every fault before work starts. The second pass gives out the rows. DuckDB's readers are
 * not used: they guess from a sample, round what does not fit, and drop the rows after an unclosed
 * quote.
 */
@NullMarked
package io.udfdispatch.tables.text;

import org.jspecify.annotations.NullMarked;

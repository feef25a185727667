/**
 * Reads tables that are text: CSV, TSV and JSON Lines, as people and programs save them.
 *
 * <p>A file is surveyed to its end before its first row is given out, so every value has a say in
 * its column's type, and every fault is found before work starts. DuckDB's readers are not used:
 * they guess from a sample, round what does not fit, and drop the rows after an unclosed quote.
 */
@NullMarked
package io.udfdispatch.tables.text;

import org.jspecify.annotations.NullMarked;

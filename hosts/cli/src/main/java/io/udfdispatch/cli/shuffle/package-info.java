/** {@code udf shuffle} and its subcommands. */
@NullMarked
package io.udfdispatch.cli.shuffle;

import org.jspecify.annotations.NullMarked;

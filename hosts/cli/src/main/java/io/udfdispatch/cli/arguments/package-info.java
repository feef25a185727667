/** Reads the small files that arguments name. */
@NullMarked
package io.udfdispatch.cli.arguments;

import org.jspecify.annotations.NullMarked;

/** The {@code udf} command. */
@NullMarked
package io.udfdispatch.cli;

import org.jspecify.annotations.NullMarked;

/** Gogo on a terminal, or on the lines of a pipe. */
@NullMarked
package io.udfdispatch.container.shell;

import org.jspecify.annotations.NullMarked;

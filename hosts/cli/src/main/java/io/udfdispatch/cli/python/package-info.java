/** Finds or builds the Python environment in which a function runs. */
@NullMarked
package io.udfdispatch.cli.python;

import org.jspecify.annotations.NullMarked;

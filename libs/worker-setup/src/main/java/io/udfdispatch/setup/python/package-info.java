/** Finds or builds the Python environment in which a function runs. */
@NullMarked
package io.udfdispatch.setup.python;

import org.jspecify.annotations.NullMarked;

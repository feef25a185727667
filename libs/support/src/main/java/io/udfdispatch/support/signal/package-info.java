/** A program's own signals. It stands apart so that no bundle links it, and imports sun.misc. */
@NullMarked
package io.udfdispatch.support.signal;

import org.jspecify.annotations.NullMarked;

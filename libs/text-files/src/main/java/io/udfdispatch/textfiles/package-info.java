/** Reads the small text files that users write, such as specifications and secrets. */
@NullMarked
package io.udfdispatch.textfiles;

import org.jspecify.annotations.NullMarked;

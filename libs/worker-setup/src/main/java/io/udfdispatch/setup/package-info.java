/** Reads a user's function, and specifies one of our workers for it. */
@NullMarked
package io.udfdispatch.setup;

import org.jspecify.annotations.NullMarked;

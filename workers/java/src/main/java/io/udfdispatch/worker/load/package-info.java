/** From a payload's bytes to a function's class. */
@NullMarked
package io.udfdispatch.worker.load;

import org.jspecify.annotations.NullMarked;

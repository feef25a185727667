/** From a function's name to a handle: finding its worker, and agreeing how to call it. */
@NullMarked
package io.udfdispatch.functions.open;

import org.jspecify.annotations.NullMarked;

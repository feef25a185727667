/** Turns the arguments that name a function into the function and its worker. */
@NullMarked
package io.udfdispatch.cli.function;

import org.jspecify.annotations.NullMarked;

/** How a command ends early: with an error message, or because of a signal. */
@NullMarked
package io.udfdispatch.cli.failure;

import org.jspecify.annotations.NullMarked;

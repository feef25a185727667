/** Borrows the supervisor's processes for the check, on any transport. */
@NullMarked
package io.udfdispatch.conformance.process;

import org.jspecify.annotations.NullMarked;

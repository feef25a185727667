/** Text and tables that are safe to print on a terminal. */
@NullMarked
package io.udfdispatch.support.text;

import org.jspecify.annotations.NullMarked;

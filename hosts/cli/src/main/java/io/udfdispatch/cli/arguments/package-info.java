/** Reads the kinds of argument that several commands take. */
@NullMarked
package io.udfdispatch.cli.arguments;

import org.jspecify.annotations.NullMarked;

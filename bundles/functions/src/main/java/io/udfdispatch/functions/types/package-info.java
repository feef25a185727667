/** Java's types as columns. A value arrives unchanged, or its call fails. */
@NullMarked
package io.udfdispatch.functions.types;

import org.jspecify.annotations.NullMarked;

/** Specification files. */
@NullMarked
package io.udfdispatch.protocol.specification;

import org.jspecify.annotations.NullMarked;

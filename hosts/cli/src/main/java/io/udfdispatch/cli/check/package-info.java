/** {@code udf check}. */
@NullMarked
package io.udfdispatch.cli.check;

import org.jspecify.annotations.NullMarked;

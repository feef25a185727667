/** {@code udf dispatchers}. */
@NullMarked
package io.udfdispatch.cli.dispatchers;

import org.jspecify.annotations.NullMarked;

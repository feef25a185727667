/** {@code udf run}. */
@NullMarked
package io.udfdispatch.cli.run;

import org.jspecify.annotations.NullMarked;

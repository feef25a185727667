/** {@code udf container}: the part that runs outside the OSGi framework. */
@NullMarked
package io.udfdispatch.cli.container;

import org.jspecify.annotations.NullMarked;

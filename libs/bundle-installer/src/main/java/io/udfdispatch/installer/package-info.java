/** Installs bundles safely, for the deploy folder, {@code udf:swap} and the embedded host. */
@NullMarked
package io.udfdispatch.installer;

import org.jspecify.annotations.NullMarked;

/** The service, for OSGi. */
@NullMarked
package io.udfdispatch.functions.bundle;

import org.jspecify.annotations.NullMarked;

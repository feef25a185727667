/** The platform for an application that is not itself OSGi. */
@NullMarked
package io.udfdispatch.embedded;

import org.jspecify.annotations.NullMarked;

/** The platform for an application that is not itself OSGi. */
@Version("1.1.0")
@NullMarked
package io.udfdispatch.embedded;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.versioning.Version;

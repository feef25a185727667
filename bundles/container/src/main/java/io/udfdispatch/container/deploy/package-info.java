/** Turns the files of the deploy folder into bundles, settings and specifications. */
@NullMarked
package io.udfdispatch.container.deploy;

import org.jspecify.annotations.NullMarked;

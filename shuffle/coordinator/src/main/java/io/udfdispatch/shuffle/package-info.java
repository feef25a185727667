/**
 * The driver's end of push-based shuffle. Start at {@link
 * io.udfdispatch.shuffle.ShuffleCoordinator}.
 */
@Export
@Version("1.0.0")
@NullMarked
package io.udfdispatch.shuffle;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;

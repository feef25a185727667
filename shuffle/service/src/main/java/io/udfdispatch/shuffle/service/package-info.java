/** The service's end of push-based shuffle, as a cluster manager sees it. */
@Export
@Version("1.0.0")
@NullMarked
package io.udfdispatch.shuffle.service;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;

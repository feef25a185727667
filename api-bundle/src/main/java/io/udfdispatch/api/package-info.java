/**
 * What an application calls to run a function in a worker process. Start at {@link
 * io.udfdispatch.api.DispatcherManager}.
 */
@Export
@Version("0.1.0")
@NullMarked
package io.udfdispatch.api;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;

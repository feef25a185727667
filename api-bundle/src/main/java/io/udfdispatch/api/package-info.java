/**
 * What an application calls to run a function in a worker process. Start at {@link
 * io.udfdispatch.api.DispatcherManager}.
 *
 * <p>No parameter or result is null unless it is marked so, and no returned collection can be
 * changed. Only the platform implements a {@code ProviderType}, so a minor release may add methods
 * to one. A {@code ConsumerType} gains only default methods.
 */
@Export
@Version("1.1.0")
@NullMarked
package io.udfdispatch.api;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;

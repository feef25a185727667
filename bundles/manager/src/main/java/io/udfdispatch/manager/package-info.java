/** The {@link io.udfdispatch.api.DispatcherManager} service, and the lifetime of dispatchers. */
@NullMarked
package io.udfdispatch.manager;

import org.jspecify.annotations.NullMarked;

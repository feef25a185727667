/**
 * Worker processes for dispatcher authors. A dispatcher says how to talk to a process, in a {@link
 * io.udfdispatch.supervisor.WorkerConnector}; the {@link io.udfdispatch.supervisor.Supervisor} does
 * the rest.
 */
@Export
@Version("1.1.0")
@NullMarked
package io.udfdispatch.supervisor;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;

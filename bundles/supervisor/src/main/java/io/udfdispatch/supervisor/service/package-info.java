/** The {@link io.udfdispatch.supervisor.Supervisor} service, and the dispatchers that it makes. */
@NullMarked
package io.udfdispatch.supervisor.service;

import org.jspecify.annotations.NullMarked;

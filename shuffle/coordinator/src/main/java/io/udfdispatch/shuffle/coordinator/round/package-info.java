/**
 * A round has a call for each service, and a call has attempts. A round may take a call's lock
 * under its own, so a call reports to its round only when it holds none.
 */
@NullMarked
package io.udfdispatch.shuffle.coordinator.round;

import org.jspecify.annotations.NullMarked;

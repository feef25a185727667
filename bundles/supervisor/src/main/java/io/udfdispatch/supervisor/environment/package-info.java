/** Verifying, installing and cleaning up what workers run on. */
@NullMarked
package io.udfdispatch.supervisor.environment;

import org.jspecify.annotations.NullMarked;

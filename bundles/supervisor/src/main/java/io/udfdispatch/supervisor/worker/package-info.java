/** One worker from birth to death. */
@NullMarked
package io.udfdispatch.supervisor.worker;

import org.jspecify.annotations.NullMarked;

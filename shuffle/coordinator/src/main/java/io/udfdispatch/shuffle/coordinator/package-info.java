/** The coordinator, as a plain object and as a component with its shell command. */
@NullMarked
package io.udfdispatch.shuffle.coordinator;

import org.jspecify.annotations.NullMarked;

/** What every command of a container's shell needs. */
@NullMarked
package io.udfdispatch.support.shell;

import org.jspecify.annotations.NullMarked;

/** Short-lived helper programs of the command. Workers belong to the supervisor. */
@NullMarked
package io.udfdispatch.cli.process;

import org.jspecify.annotations.NullMarked;

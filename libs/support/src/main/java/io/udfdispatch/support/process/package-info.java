/** Short-lived helper programs, such as {@code cp}. Workers belong to the supervisor. */
@NullMarked
package io.udfdispatch.support.process;

import org.jspecify.annotations.NullMarked;

/**
 * Arrow messages on the heap. Arrow Java's vectors would need a JVM flag, and take longer to set up
 * than a small call takes.
 */
@NullMarked
package io.udfdispatch.functions.wire;

import org.jspecify.annotations.NullMarked;

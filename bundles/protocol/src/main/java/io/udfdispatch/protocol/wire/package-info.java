/** Translation between stream events and Spark's generated messages. */
@NullMarked
package io.udfdispatch.protocol.wire;

import org.jspecify.annotations.NullMarked;

/** What the host and the Java worker both write by hand of the protocol's messages. */
@NullMarked
package io.udfdispatch.support.wire;

import org.jspecify.annotations.NullMarked;

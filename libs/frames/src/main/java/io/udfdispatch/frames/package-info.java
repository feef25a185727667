/**
 * The frame format of docs/frames.md, as far as it is the same for both ends. Needs only the JDK.
 */
@NullMarked
package io.udfdispatch.frames;

import org.jspecify.annotations.NullMarked;

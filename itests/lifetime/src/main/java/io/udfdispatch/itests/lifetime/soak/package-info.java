/** What {@code bin/soak} runs. */
@NullMarked
package io.udfdispatch.itests.lifetime.soak;

import org.jspecify.annotations.NullMarked;

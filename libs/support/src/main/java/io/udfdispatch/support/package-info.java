/** Threads, timers and wording. Each bundle carries a private copy, so nothing here is API. */
@NullMarked
package io.udfdispatch.support;

import org.jspecify.annotations.NullMarked;

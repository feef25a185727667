/** Our two workers, and tables of numbers to run on them. */
@NullMarked
package io.udfdispatch.itests.lifetime;

import org.jspecify.annotations.NullMarked;

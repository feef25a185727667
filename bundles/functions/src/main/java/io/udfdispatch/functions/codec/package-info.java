/** What a call takes and gives: Java values, or Arrow vectors. */
@NullMarked
package io.udfdispatch.functions.codec;

import org.jspecify.annotations.NullMarked;

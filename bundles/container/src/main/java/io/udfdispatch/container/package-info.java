/** What {@code udf container} adds to the platform: a deploy folder, a shell and a log. */
@NullMarked
package io.udfdispatch.container;

import org.jspecify.annotations.NullMarked;

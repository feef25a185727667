/** Changes a setting while the platform runs. */
@NullMarked
package io.udfdispatch.support.settings;

import org.jspecify.annotations.NullMarked;

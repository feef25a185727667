/** A component's settings, checked and applied while it runs. Linked privately into each bundle. */
@NullMarked
package io.udfdispatch.settings;

import org.jspecify.annotations.NullMarked;

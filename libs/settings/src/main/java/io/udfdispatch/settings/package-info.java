/** Checks a component's settings and a specification's properties. Linked into each bundle. */
@NullMarked
package io.udfdispatch.settings;

import org.jspecify.annotations.NullMarked;

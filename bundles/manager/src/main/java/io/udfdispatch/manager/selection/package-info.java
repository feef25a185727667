/** The installed factories, and the choice among them for a specification. */
@NullMarked
package io.udfdispatch.manager.selection;

import org.jspecify.annotations.NullMarked;

/**
 * Calls a function in a worker as if it were a method. Start at {@link
 * io.udfdispatch.functions.Functions}.
 *
 * @since 1.1
 */
@Export
@Version("1.0.0")
@NullMarked
package io.udfdispatch.functions;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;

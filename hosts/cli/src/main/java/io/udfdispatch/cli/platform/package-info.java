/** Finds the installed files, and starts and stops the embedded platform. */
@NullMarked
package io.udfdispatch.cli.platform;

import org.jspecify.annotations.NullMarked;

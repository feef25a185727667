/** What the command prints on stderr while it runs: the log and the progress bar. */
@NullMarked
package io.udfdispatch.cli.log;

import org.jspecify.annotations.NullMarked;

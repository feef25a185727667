/** Table files to Arrow batches and back. Knows nothing of workers. */
@NullMarked
package io.udfdispatch.cli.table;

import org.jspecify.annotations.NullMarked;

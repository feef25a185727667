/** Table files to Arrow batches and back. Knows nothing of workers. */
@NullMarked
package io.udfdispatch.tables;

import org.jspecify.annotations.NullMarked;

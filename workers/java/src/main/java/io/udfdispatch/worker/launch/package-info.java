/** The worker as a process: its flags, its start and its exit. */
@NullMarked
package io.udfdispatch.worker.launch;

import org.jspecify.annotations.NullMarked;

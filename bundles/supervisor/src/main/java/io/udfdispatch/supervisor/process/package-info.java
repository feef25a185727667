/**
 * Child processes: launching them, keeping their output, and ending them with their descendants.
 */
@NullMarked
package io.udfdispatch.supervisor.process;

import org.jspecify.annotations.NullMarked;

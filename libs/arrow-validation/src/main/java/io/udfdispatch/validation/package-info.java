/**
 * Checks Arrow IPC messages from a sender that is not trusted, so that no reader can be led outside
 * their buffers. It needs no Arrow library, copies nothing, and takes time in proportion to the
 * bytes.
 */
@NullMarked
package io.udfdispatch.validation;

import org.jspecify.annotations.NullMarked;

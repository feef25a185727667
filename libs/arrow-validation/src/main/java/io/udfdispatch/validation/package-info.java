/**
 * The parser of Arrow IPC messages, and the handshake that says which messages a session carries.
 * It trusts no sender, needs no Arrow library, copies nothing, and takes time in proportion to the
 * bytes. It checks at two levels:
 *
 * <ul>
 *   <li>The cheap level, {@link io.udfdispatch.validation.StreamReader}, checks the metadata and
 *       every length, offset and index, so that no reader can be led outside a buffer.
 *   <li>The full level adds {@link io.udfdispatch.validation.ValueRules}, which reads each value.
 * </ul>
 *
 * <p>The sandbox uses the full level and also reads <em>strictly</em>, because it cannot know which
 * Arrow library will read the bytes next. Strict reading refuses some messages that real writers
 * produce, if a reader could misread them or need far more memory than they have bytes.
 */
@NullMarked
package io.udfdispatch.validation;

import org.jspecify.annotations.NullMarked;

/**
 * The worker's side of the protocol, rule by rule. A rule accepts every outcome that the protocol
 * allows, and never depends on who wins a race. All of it runs on the caller's thread.
 */
@NullMarked
package io.udfdispatch.conformance.rules;

import org.jspecify.annotations.NullMarked;

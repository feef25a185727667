package io.udfdispatch.conformance.wire;

/**
 * A breach of the frame format, after which the connection is of no more use.
 *
 * @param expected what the format asks for
 * @param found what the worker wrote instead
 */
public record Fault(String expected, String found) {}

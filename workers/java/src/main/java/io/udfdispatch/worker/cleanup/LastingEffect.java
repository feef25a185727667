package io.udfdispatch.worker.cleanup;

/**
 * Something that a function did to the worker, and that cannot be undone.
 *
 * @param reason one sentence, for the operator
 * @param isFatal whether later functions are likely to fail because of it
 */
public record LastingEffect(String reason, boolean isFatal) {}

package io.udfdispatch.api;

/** The inputs that are not batches. */
enum Signal implements Input {
  END,
  AFTER_OUTPUT
}

package io.udfdispatch.validation;

import java.util.Set;

/** The way that a session's data messages travel. */
public enum Direction {
  /** From the engine to the worker. */
  INPUT,

  /** From the worker to the engine. */
  OUTPUT;

  /** Whether the first data message is a schema, once the two ends have agreed on these. */
  public boolean startsWithSchema(Set<Addition> agreed) {
    return agreed.contains(Addition.DICTIONARIES)
        || (this == OUTPUT && agreed.contains(Addition.INFER_OUTPUT_SCHEMA));
  }
}

package io.udfdispatch.conformance.stdio;

/** What the host's HELLO says. A process gets only one. */
public enum HelloVariant {
  PLAIN("HELLO"),
  HIGHER_VERSION("HELLO with a higher version"),
  UNKNOWN_KEYS("HELLO with unknown keys"),
  MEMORY("HELLO with shared memory"),
  WRONG_KEY("HELLO with a memory.key that the file does not begin with"),
  WRONG_SIZE("HELLO with a memory.size of twice the file's"),
  MISSING_FILE("HELLO with a memory.path that names no file");

  private final String description;

  HelloVariant(String description) {
    this.description = description;
  }

  public String description() {
    return description;
  }
}

package io.udfdispatch.api;

import org.jspecify.annotations.Nullable;

/**
 * Whose work a session is: a tenant, or a client's connection. A local worker never serves two
 * scopes. Immutable, and equal by name.
 */
public final class WorkerScope {
  /** The scope of an application that has no tenants. It equals no named scope. */
  public static final WorkerScope DEFAULT = new WorkerScope("");

  private final String name;

  private WorkerScope(String name) {
    this.name = name;
  }

  /**
   * The scope of this name.
   *
   * @throws IllegalArgumentException if the name is empty
   */
  public static WorkerScope named(String name) {
    if (name.isEmpty()) {
      throw new IllegalArgumentException("A scope needs a name. Use WorkerScope.DEFAULT for none.");
    }
    return new WorkerScope(name);
  }

  /** The name, which is empty for the default scope alone. */
  public String name() {
    return name;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof WorkerScope scope && name.equals(scope.name);
  }

  @Override
  public int hashCode() {
    return name.hashCode();
  }

  @Override
  public String toString() {
    return name.isEmpty() ? "(default)" : name;
  }
}

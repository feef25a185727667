package io.udfdispatch.worker.cleanup;

import java.lang.reflect.Field;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads private fields of the JDK, for what it has no supported way to tell. The jar's manifest
 * opens their packages. Each method gives nothing if the field is null, missing or not open.
 */
final class JdkFields {
  private JdkFields() {}

  static Optional<Object> read(String field, Object owner) {
    return read(owner.getClass(), field, owner);
  }

  static Optional<Object> read(Class<?> type, String field, @Nullable Object owner) {
    try {
      Field found = type.getDeclaredField(field);
      return found.trySetAccessible() ? Optional.ofNullable(found.get(owner)) : Optional.empty();
    } catch (ReflectiveOperationException e) {
      return Optional.empty();
    }
  }

  static Optional<Class<?>> findClass(String name) {
    try {
      return Optional.of(Class.forName(name));
    } catch (ClassNotFoundException | LinkageError e) {
      // Some of these classes cannot be initialized once the JVM has begun to exit.
      return Optional.empty();
    }
  }
}

package io.udfdispatch.worker.cleanup;

import java.lang.invoke.MethodHandles;
import java.util.Map;
import java.util.Optional;

/** Asks the JDK for a class loader's native libraries. System.load tells the loader nothing. */
final class NativeLibraries {
  private NativeLibraries() {}

  /** False on a JDK that keeps them elsewhere. */
  static boolean areHeldBy(ClassLoader loader) {
    return JdkFields.findClass("jdk.internal.loader.NativeLibraries")
        .flatMap(type -> registryOf(loader, type))
        .flatMap(registry -> JdkFields.read("libraries", registry))
        .filter(libraries -> libraries instanceof Map<?, ?> byName && !byName.isEmpty())
        .isPresent();
  }

  /** Reflection does not list the fields of ClassLoader, so this takes a handle. */
  private static Optional<Object> registryOf(ClassLoader loader, Class<?> type) {
    try {
      return Optional.ofNullable(
          MethodHandles.privateLookupIn(ClassLoader.class, MethodHandles.lookup())
              .findVarHandle(ClassLoader.class, "libraries", type)
              .get(loader));
    } catch (ReflectiveOperationException e) {
      return Optional.empty();
    }
  }
}

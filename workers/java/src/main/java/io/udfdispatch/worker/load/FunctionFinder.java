package io.udfdispatch.worker.load;

import io.udfdispatch.worker.BatchFunction;
import io.udfdispatch.worker.StreamFunction;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Chooses the function among a payload's classes, without running any of them. */
final class FunctionFinder {
  private static final String INTERFACES =
      BatchFunction.class.getName() + " or " + StreamFunction.class.getName();
  private static final int MAX_LISTED = 20;

  private final ClassLoader loader;
  private final List<String> classNames;
  private @Nullable FunctionLoadException firstUnloadable;

  FunctionFinder(Archive archive, ClassLoader loader) {
    this.loader = loader;
    this.classNames =
        archive.paths().stream()
            .filter(path -> path.endsWith(".class") && !path.contains("-"))
            .map(path -> path.substring(0, path.length() - ".class".length()).replace('/', '.'))
            .sorted()
            .toList();
  }

  /** The named class, or else the only function. */
  Class<?> inJar(String name) throws FunctionLoadException {
    if (name.isEmpty() || name.equals("unnamed")) {
      return only(functions(), "Name the one to run.");
    }
    for (String className : classNames) {
      if (className.equals(name) || className.replace('$', '.').equals(name)) {
        return requireFunction(load(className));
      }
    }
    List<Class<?>> functions = functions();
    throw new FunctionLoadException(
        "The jar has no class %s. %s"
            .formatted(
                name,
                functions.isEmpty()
                    ? "Nor has it any that implements " + INTERFACES + "."
                    : "Name one of its functions: " + list(functions)));
  }

  /** The only function, or else the one that is the file's public class. */
  Class<?> inSource() throws FunctionLoadException {
    List<Class<?>> functions = functions();
    List<Class<?>> main =
        functions.stream()
            .filter(type -> Modifier.isPublic(type.getModifiers()) && !type.isMemberClass())
            .toList();
    return only(main.isEmpty() ? functions : main, "Make the one to run the file's public class.");
  }

  private Class<?> only(List<Class<?>> functions, String howToChoose) throws FunctionLoadException {
    if (functions.size() == 1) {
      return requireFunction(functions.get(0));
    }
    if (functions.size() > 1) {
      throw new FunctionLoadException(
          "The payload has several functions: %s. %s".formatted(list(functions), howToChoose));
    }
    if (firstUnloadable != null) {
      throw firstUnloadable;
    }
    throw new FunctionLoadException(
        "The payload has no function. Write a class, not abstract, that implements "
            + INTERFACES
            + ".");
  }

  private List<Class<?>> functions() {
    List<Class<?>> functions = new ArrayList<>();
    for (String name : classNames) {
      try {
        Class<?> type = load(name);
        if (isFunction(type) && !type.isAnonymousClass() && !type.isLocalClass()) {
          functions.add(type);
        }
      } catch (FunctionLoadException e) {
        // Libraries hold classes for optional dependencies. This matters only if nothing is found.
        firstUnloadable = firstUnloadable == null ? e : firstUnloadable;
      }
    }
    return functions;
  }

  private Class<?> load(String name) throws FunctionLoadException {
    try {
      return Class.forName(name, false, loader);
    } catch (ClassNotFoundException | LinkageError | SecurityException e) {
      throw unloadable(name, e);
    }
  }

  static FunctionLoadException unloadable(String name, Throwable cause) {
    int java = Runtime.version().feature();
    return new FunctionLoadException(
        cause instanceof UnsupportedClassVersionError
            ? ("%s was compiled for a newer Java than the worker's Java %s. Compile it with"
                    + " --release %s, or run the worker on a newer Java.")
                .formatted(name, java, java)
            : "%s cannot be loaded: %s. Rebuild the jar, with every library that it needs inside."
                .formatted(name, cause),
        cause);
  }

  private static Class<?> requireFunction(Class<?> type) throws FunctionLoadException {
    if (!isFunction(type)) {
      throw new FunctionLoadException(
          "%s is not a function. It must implement %s, and not be abstract."
              .formatted(type.getName(), INTERFACES));
    }
    if (BatchFunction.class.isAssignableFrom(type) && StreamFunction.class.isAssignableFrom(type)) {
      throw new FunctionLoadException(
          "%s must implement %s, not both.".formatted(type.getName(), INTERFACES));
    }
    return type;
  }

  private static boolean isFunction(Class<?> type) {
    return (BatchFunction.class.isAssignableFrom(type)
            || StreamFunction.class.isAssignableFrom(type))
        && !Modifier.isAbstract(type.getModifiers());
  }

  private static String list(List<Class<?>> types) {
    return types.stream().limit(MAX_LISTED).map(Class::getName).collect(Collectors.joining(", "))
        + (types.size() > MAX_LISTED ? ", ..." : "");
  }
}

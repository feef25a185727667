package io.udfdispatch.functions;

import io.udfdispatch.api.DispatcherManager;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.functions.open.ManagedFunctions;
import java.net.URL;
import java.nio.file.Path;
import org.osgi.annotation.versioning.ProviderType;

/**
 * Names a function, for which a handle can then be opened.
 *
 * <pre>{@code
 * record Trip(double fare, double tip) {}
 *
 * try (FunctionHandle<Trip, Double> tip =
 *     Functions.on(manager).python(Path.of("tips.py"), "tip_percent").open(Trip.class, Double.class)) {
 *   double percent = tip.call(new Trip(10, 2));
 * }
 * }</pre>
 *
 * <p>Thread-safe. No method here reads a file or starts a worker. In OSGi this is a service, which
 * closes the handles that a bundle has left open when that bundle stops using it.
 */
@ProviderType
public interface Functions {
  /** For an application that has a manager but no OSGi services. It needs no closing. */
  static Functions on(DispatcherManager manager) {
    return new ManagedFunctions(manager);
  }

  /** A function or class in a Python file, which may import the modules beside it. */
  FunctionBuilder python(Path file, String name);

  /** The only function or class in such a file. */
  default FunctionBuilder python(Path file) {
    return python(file, "");
  }

  /** A function or class in a resource of the application, which has no modules beside it. */
  FunctionBuilder python(URL resource, String name);

  /** The only function or class in such a resource. */
  default FunctionBuilder python(URL resource) {
    return python(resource, "");
  }

  /** The function in a Java source file. The JVM must be a JDK. */
  FunctionBuilder java(Path sourceFile);

  /** A function's class in a jar. */
  FunctionBuilder java(Path jar, String className);

  /**
   * A function on any worker. The handle sets its input schema, and its output schema unless it has
   * one.
   */
  FunctionBuilder worker(WorkerSpecification specification, Udf udf);
}

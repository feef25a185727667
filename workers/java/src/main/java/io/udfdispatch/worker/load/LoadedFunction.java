package io.udfdispatch.worker.load;

import io.udfdispatch.worker.BatchFunction;
import io.udfdispatch.worker.StreamFunction;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.util.Objects;
import org.apache.spark.udf.worker.UdfPayload;

/** A function's class, in a class loader of its own. */
public record LoadedFunction(PayloadClassLoader loader, Constructor<?> constructor) {
  /** Runs none of the user's code. */
  public static LoadedFunction load(UdfPayload udf) throws FunctionLoadException, IOException {
    Archive archive =
        switch (udf.getFormat()) {
          case "java-source" -> compile(udf);
          case "java-jar" -> JarArchive.of(udf.getPayload());
          default ->
              throw new FunctionLoadException(
                  "The Java worker does not know the payload format \"%s\". Use java-source or java-jar."
                      .formatted(udf.getFormat()));
        };
    PayloadClassLoader loader = new PayloadClassLoader(archive);
    FunctionFinder finder = new FunctionFinder(archive, loader);
    Class<?> type =
        udf.getFormat().equals("java-jar") ? finder.inJar(udf.getName()) : finder.inSource();
    return new LoadedFunction(loader, constructorOf(type));
  }

  private static Archive compile(UdfPayload udf) throws FunctionLoadException, IOException {
    if (ModuleLayer.boot().findModule("jdk.compiler").isEmpty()) {
      throw new FunctionLoadException(
          "The Java in %s has no compiler. Run the worker on a JDK, or pass the function in a jar."
              .formatted(System.getProperty("java.home")));
    }
    return SourceCompiler.compile(udf.getPayload(), udf.getName());
  }

  private static Constructor<?> constructorOf(Class<?> type) throws FunctionLoadException {
    try {
      Constructor<?> constructor = type.getDeclaredConstructor();
      constructor.setAccessible(true);
      return constructor;
    } catch (NoSuchMethodException e) {
      throw new FunctionLoadException(
          "%s has no constructor without arguments. Add one%s."
              .formatted(type.getName(), type.isMemberClass() ? ", and make the class static" : ""),
          e);
    } catch (LinkageError e) {
      throw FunctionFinder.unloadable(type.getName(), e);
    }
  }

  /**
   * A new {@link BatchFunction} or {@link StreamFunction}.
   *
   * @throws Throwable whatever the user's constructor or static initializer threw
   */
  public Object instantiate() throws Throwable {
    if (loader.findResource("META-INF/services/java.sql.Driver") != null) {
      JdbcDrivers.register(loader);
    }
    try {
      return constructor.newInstance();
    } catch (InvocationTargetException | ExceptionInInitializerError e) {
      throw Objects.requireNonNullElse(e.getCause(), e);
    }
  }
}

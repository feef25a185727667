package io.udfdispatch.worker.load;

import static java.util.Objects.requireNonNull;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Loads one session's classes. A payload's own libraries win over the worker's, save for those
 * whose types cross between the two.
 */
public final class PayloadClassLoader extends ClassLoader {
  /** Marks the stack frames of the user's code. */
  public static final String NAME = "udf";

  private static final List<String> SHARED = List.of("org.apache.arrow.", "io.udfdispatch.");

  private final Archive archive;
  private final Set<String> borrowed = ConcurrentHashMap.newKeySet();
  private volatile boolean askedForLibrary;

  PayloadClassLoader(Archive archive) {
    super(NAME, PayloadClassLoader.class.getClassLoader());
    this.archive = archive;
  }

  @Override
  protected synchronized Class<?> loadClass(String name, boolean resolve)
      throws ClassNotFoundException {
    Class<?> loaded = findLoadedClass(name);
    if (loaded != null) {
      return loaded;
    }
    ClassLoader first =
        SHARED.stream().anyMatch(name::startsWith) ? getParent() : getPlatformClassLoader();
    try {
      Class<?> found = first.loadClass(name);
      borrowed.add(name);
      return found;
    } catch (ClassNotFoundException notThere) {
      try (InputStream in = archive.open(name.replace('.', '/') + ".class")) {
        if (in == null) {
          return getParent().loadClass(name);
        }
        byte[] bytes = in.readAllBytes();
        return defineClass(name, bytes, 0, bytes.length);
      } catch (IOException e) {
        throw new ClassNotFoundException(name + " cannot be read: " + e.getMessage(), e);
      }
    }
  }

  /** Whether the payload's code has so far needed this class of the JDK. */
  public boolean uses(String name) {
    return borrowed.contains(name);
  }

  public boolean wasAskedForLibrary() {
    return askedForLibrary;
  }

  /** The JVM asks here first for each System.loadLibrary, and then searches by itself. */
  @Override
  protected @Nullable String findLibrary(String name) {
    askedForLibrary = true;
    return null;
  }

  /** Runs a copy of {@link JdbcDrivers} that counts as the payload's. Call it at most once. */
  public void deregisterJdbcDrivers() {
    try (InputStream in = JdbcDrivers.class.getResourceAsStream("JdbcDrivers.class")) {
      byte[] bytes = requireNonNull(in).readAllBytes();
      Class<?> copy = defineClass(JdbcDrivers.class.getName(), bytes, 0, bytes.length);
      ((Runnable) copy.getConstructor().newInstance()).run();
    } catch (IOException | ReflectiveOperationException e) {
      throw new IllegalStateException("The JDBC drivers cannot be deregistered", e);
    }
  }

  @Override
  public @Nullable URL getResource(String path) {
    URL own = findResource(path);
    return own != null ? own : getParent().getResource(path);
  }

  @Override
  protected Enumeration<URL> findResources(String path) {
    return Collections.enumeration(Stream.ofNullable(findResource(path)).toList());
  }

  @Override
  protected @Nullable URL findResource(String path) {
    try (InputStream in = archive.open(path)) {
      return in == null ? null : new URL("udf", null, -1, "/" + path, new Resource(path));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private final class Resource extends URLStreamHandler {
    private final String path;

    Resource(String path) {
      this.path = path;
    }

    @Override
    protected URLConnection openConnection(URL url) {
      return new URLConnection(url) {
        @Override
        public void connect() {}

        @Override
        public InputStream getInputStream() throws IOException {
          InputStream in = archive.open(path);
          if (in == null) {
            throw new FileNotFoundException(path);
          }
          return in;
        }
      };
    }
  }
}

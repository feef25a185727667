package io.udfdispatch.embedded;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.api.DispatcherManager;
import io.udfdispatch.api.SpecificationCatalog;
import io.udfdispatch.api.SpecificationReader;
import io.udfdispatch.api.UdfException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.osgi.framework.BundleContext;

/**
 * A private Felix with the platform's bundles, for plain Java.
 *
 * <pre>{@code
 * try (Platform platform = Platform.start();
 *     WorkerSession session = platform.manager().open(specification, WorkerScope.DEFAULT, udf)) {
 *   ...
 * }
 * }</pre>
 *
 * <p>Only the API and SLF4J are shared with the application, so its own gRPC, Netty and protobuf
 * never meet the platform's. Thread-safe. The platform's threads are daemons, and a platform that
 * is still open when the JVM exits is closed then, after its sessions have had the drain time. See
 * {@link Builder#exitHook}.
 */
public final class Platform implements AutoCloseable {
  private final Container container;
  private final DispatcherManager manager;
  private final SpecificationReader specifications;
  private final LiveChanges changes;
  private final Thread exitHook;

  private Platform(Container container, boolean closesAtExit) {
    this.container = container;
    exitHook = new Thread(container::drainAndStop, "udf-platform-exit");
    if (closesAtExit) {
      Runtime.getRuntime().addShutdownHook(exitHook);
    }
    try {
      container.start();
      manager = container.service(DispatcherManager.class);
      specifications = container.service(SpecificationReader.class);
      changes = new LiveChanges(container.context());
    } catch (RuntimeException | Error e) {
      close();
      throw e;
    }
  }

  /**
   * Starts a platform, and returns once it takes sessions. Several may run in one JVM.
   *
   * @throws UdfException of {@link UdfException.Kind#UNAVAILABLE} if it cannot start
   */
  public static Platform start() {
    return builder().start();
  }

  /** For a platform with settings of its own. */
  public static Builder builder() {
    return new Builder();
  }

  /**
   * A bundle's service, valid until the platform closes.
   *
   * @throws IllegalArgumentException if there is none, or its package is not shared
   * @throws IllegalStateException if the platform is closed
   */
  public <T> T service(Class<T> type) {
    return container
        .find(type)
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "No bundle provides %s in a shared package. See Platform.Builder.share."
                        .formatted(type.getName())));
  }

  /**
   * The framework's own context, through which bundles can be swapped while the platform runs. It
   * is invalid once the platform is closed.
   */
  public BundleContext bundleContext() {
    return container.context();
  }

  /** The manager, which has stopped once the platform is closed. */
  public DispatcherManager manager() {
    return manager;
  }

  /**
   * Changes a setting, and returns once the new value is in force. Open sessions go on.
   *
   * @param value as text, in which commas separate a list's items
   * @throws IllegalArgumentException if the setting is unknown, or the value is refused
   * @throws IllegalStateException if the platform is closed
   * @since 1.1
   */
  public void set(String name, String value) {
    changes.set(requireNonNull(name), requireNonNull(value));
  }

  /**
   * The same, for a number.
   *
   * @since 1.1
   */
  public void set(String name, long value) {
    set(name, Long.toString(value));
  }

  /**
   * The same, for a switch.
   *
   * @since 1.1
   */
  public void set(String name, boolean value) {
    set(name, Boolean.toString(value));
  }

  /** Reads specification files. Valid until the platform closes. */
  public SpecificationReader specificationReader() {
    return specifications;
  }

  /**
   * The named specifications in the folder of the setting {@code specificationDirectory}.
   *
   * @throws IllegalStateException if the platform is closed
   */
  public SpecificationCatalog specificationCatalog() {
    return container.service(SpecificationCatalog.class);
  }

  /**
   * Cancels the open sessions, and returns when every worker, thread and file is gone. May be
   * repeated. An interrupt does not cut it short, and stays set.
   */
  @Override
  public void close() {
    container.stop();
    try {
      Runtime.getRuntime().removeShutdownHook(exitHook);
    } catch (IllegalStateException e) {
      // The JVM is exiting, and the hook finds nothing left to do.
    }
  }

  /**
   * Collects a platform's settings, by the names that they have in Config Admin. Not thread-safe.
   */
  public static final class Builder {
    private final Map<String, String> settings = new HashMap<>();
    private final Map<String, String> frameworkProperties = new HashMap<>();
    private final Set<String> sharedPackages = new LinkedHashSet<>();
    private final List<Path> bundles = new ArrayList<>();
    private boolean exitHook = true;

    private Builder() {}

    public Builder set(String name, long value) {
      return set(name, Long.toString(value));
    }

    public Builder set(String name, boolean value) {
      return set(name, Boolean.toString(value));
    }

    /** Takes any setting as text, in which commas separate a list's items. */
    public Builder set(String name, String value) {
      settings.put(requireNonNull(name), requireNonNull(value));
      return this;
    }

    /**
     * Sets a list.
     *
     * @throws IllegalArgumentException if an item has a comma
     */
    public Builder set(String name, List<String> values) {
      if (values.stream().anyMatch(item -> item.contains(","))) {
        throw new IllegalArgumentException("No item of the setting " + name + " may have a comma.");
      }
      return set(name, String.join(",", values));
    }

    /**
     * Has the bundles take this type's package from the application's class path, as they do the
     * API, so that the application can use a {@link Platform#service} of theirs.
     */
    public Builder share(Class<?> type) {
      sharedPackages.add(type.getPackageName());
      return this;
    }

    /**
     * Adds a bundle, such as a dispatcher's. If one of the platform's dispatcher bundles has the
     * same symbolic name, this one takes its place.
     */
    public Builder install(Path jar) {
      bundles.add(jar);
      return this;
    }

    /** Sets a property of the framework, for Felix itself or for an added bundle. */
    public Builder frameworkProperty(String name, String value) {
      frameworkProperties.put(requireNonNull(name), requireNonNull(value));
      return this;
    }

    /**
     * Whether the platform closes itself when the JVM exits, as it does by default. It then refuses
     * new sessions, and gives the open ones {@code drainTimeMillis}. An application that opens
     * sessions in a shutdown hook of its own passes false, and closes the platform there.
     *
     * @since 1.1
     */
    public Builder exitHook(boolean wanted) {
      exitHook = wanted;
      return this;
    }

    /**
     * Starts the platform, and returns once it takes sessions.
     *
     * @throws IllegalArgumentException if a setting is unknown or out of range, no bundle exports a
     *     shared package, or an added bundle or one of its components does not come up
     * @throws UdfException of {@link UdfException.Kind#UNAVAILABLE} if it cannot start
     */
    public Platform start() {
      return new Platform(
          new Container(
              new FrameworkSetup(List.copyOf(sharedPackages), frameworkProperties),
              new GivenSettings(settings),
              new GivenBundles(bundles)),
          exitHook);
    }
  }
}

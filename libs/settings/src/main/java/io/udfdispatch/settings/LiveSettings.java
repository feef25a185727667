package io.udfdispatch.settings;

import io.udfdispatch.spi.Configurable;
import java.lang.annotation.Annotation;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.osgi.framework.BundleContext;
import org.osgi.framework.ServiceRegistration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A component's settings from its activation to its deactivation, published as a {@link
 * Configurable}. A bad value is logged and leaves the old one in force. Thread-safe.
 *
 * @param <T> what the component makes of its configuration
 */
public final class LiveSettings<T> implements Supplier<T>, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger("io.udfdispatch.settings");

  private final CheckedSettings<?, T> checked;
  private final ServiceRegistration<Configurable> registration;
  private volatile T current;

  /**
   * Takes the properties with which the component was activated.
   *
   * @param check throws what {@link Settings} makes for a bad value. It is also called to try a
   *     value out, so it must have no effects. Numbers are within their {@link Range} already.
   */
  public <C extends Annotation> LiveSettings(
      BundleContext context,
      String pid,
      Class<C> type,
      Function<C, T> check,
      Map<String, ?> properties) {
    this(context, pid, type, check, properties, UnaryOperator.identity());
  }

  /**
   * For a component that can fail to apply a valid value, such as a port that is taken.
   *
   * @param amend makes what is published from what the check alone knows
   */
  public <C extends Annotation> LiveSettings(
      BundleContext context,
      String pid,
      Class<C> type,
      Function<C, T> check,
      Map<String, ?> properties,
      UnaryOperator<Configurable> amend) {
    checked = new CheckedSettings<>(pid, type, check, context::getProperty);
    current = take(checked, properties);
    registration = context.registerService(Configurable.class, amend.apply(checked), null);
  }

  /** Takes the component's modified properties, and returns what is then in force. */
  public T update(Map<String, ?> properties) {
    current = take(checked, properties);
    return current;
  }

  private static <T> T take(CheckedSettings<?, T> checked, Map<String, ?> properties) {
    T taken = checked.update(properties);
    checked.refusals().forEach(refusal -> LOG.error("{}", refusal));
    return taken;
  }

  /** The range of each setting, by name. */
  public Map<String, Range> ranges() {
    return checked.ranges;
  }

  @Override
  public T get() {
    return current;
  }

  @Override
  public void close() {
    registration.unregister();
  }
}

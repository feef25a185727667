package io.udfdispatch.manager.selection;

import io.udfdispatch.api.FactoryInfo;
import io.udfdispatch.spi.DispatcherFactory;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.osgi.framework.Constants;
import org.osgi.framework.Filter;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.InvalidSyntaxException;
import org.osgi.framework.Version;

/**
 * What a factory's service properties say. A factory with faulty properties is described too: it
 * declines everything, so that its author reads the reason where a selection is explained.
 */
public final class FactoryDescription implements FactoryInfo {
  private final String name;
  private final Version version;
  private final int ranking;
  private final String filter;
  private final Function<Map<String, String>, Optional<String>> objection;

  /** Reads the service properties of a factory from a bundle of that version. */
  public FactoryDescription(Map<String, ?> properties, Version version) {
    this.version = version;
    name = properties.get(DispatcherFactory.NAME) instanceof String text ? text : "";
    filter = properties.get(DispatcherFactory.FILTER) instanceof String text ? text : "";
    ranking = properties.get(Constants.SERVICE_RANKING) instanceof Integer number ? number : 0;
    objection = compile(name, filter);
  }

  private static Function<Map<String, String>, Optional<String>> compile(
      String name, String filter) {
    if (name.isEmpty() || filter.isEmpty()) {
      String missing = name.isEmpty() ? DispatcherFactory.NAME : DispatcherFactory.FILTER;
      return properties -> Optional.of("it was registered without " + missing);
    }
    try {
      Filter compiled = FrameworkUtil.createFilter(filter);
      return properties ->
          compiled.matches(properties)
              ? Optional.empty()
              : Optional.of("its filter " + filter + " does not match");
    } catch (InvalidSyntaxException e) {
      return properties -> Optional.of("its filter is malformed: " + e.getMessage());
    }
  }

  /** Why the factory does not take a specification with these properties, if it does not. */
  Optional<String> objectionTo(Map<String, String> properties) {
    return objection.apply(properties);
  }

  Version bundleVersion() {
    return version;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public String version() {
    return version.toString();
  }

  @Override
  public int ranking() {
    return ranking;
  }

  @Override
  public String filter() {
    return filter;
  }

  @Override
  public String toString() {
    return (name.isEmpty() ? "(no name)" : name) + " " + version;
  }
}

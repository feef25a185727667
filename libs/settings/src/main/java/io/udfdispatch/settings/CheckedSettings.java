package io.udfdispatch.settings;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.spi.Configurable;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The values in force for one configuration type. Each is taken or refused by itself, so a bad one
 * neither stops the component nor holds back the rest. Thread-safe.
 *
 * @param <C> the annotation whose elements are the settings
 * @param <T> what the component makes of them
 */
final class CheckedSettings<C extends Annotation, T> implements Configurable {
  private final String pid;
  private final Class<C> type;
  private final Function<C, T> check;
  private final Function<String, @Nullable String> frameworkProperties;
  final Map<String, Range> ranges;
  private final Map<String, Setting> settings = new TreeMap<>();
  private final Map<String, Object> defaults = new HashMap<>();
  private volatile Map<String, Object> values;
  private volatile List<String> refusals = List.of();

  CheckedSettings(
      String pid,
      Class<C> type,
      Function<C, T> check,
      Function<String, @Nullable String> frameworkProperties) {
    this.pid = pid;
    this.type = type;
    this.check = check;
    this.frameworkProperties = frameworkProperties;
    ranges = Metatype.ranges(type);
    for (Method element : type.getDeclaredMethods()) {
      Setting setting = Setting.of(element, requireNonNull(ranges.get(element.getName())));
      settings.put(setting.name(), setting);
      defaults.put(setting.name(), setting.defaultValue());
    }
    values = defaults;
    // So a bad value that Config Admin holds from the start leaves the framework's in force.
    var unused = update(Map.of());
  }

  /** Takes a component's properties. */
  synchronized T update(Map<String, ?> properties) {
    List<String> refused = new ArrayList<>();
    Map<String, Object> taken = values;
    for (Setting setting : settings.values()) {
      Object configured = properties.get(setting.name());
      Object inherited = frameworkProperties.apply(PROPERTY_PREFIX + setting.name());
      Object wanted =
          configured != null ? configured : inherited != null ? inherited : setting.defaultValue();
      try {
        taken = with(taken, setting, wanted);
      } catch (IllegalArgumentException e) {
        String kept = Setting.show(requireNonNull(taken.get(setting.name())));
        refused.add(e.getMessage() + " It stays " + (kept.isEmpty() ? "empty" : kept) + ".");
      }
    }
    properties.keySet().stream()
        .filter(this::isMisnamed)
        .sorted()
        .forEach(name -> refused.add(unknown(name)));
    values = taken;
    refusals = List.copyOf(refused);
    return check.apply(view(taken));
  }

  /** A name with a dot is the container's, unless it ends in a setting's: udf.maxWorkers. */
  private boolean isMisnamed(String name) {
    int dot = name.lastIndexOf('.');
    return dot < 0 ? !settings.containsKey(name) : settings.containsKey(name.substring(dot + 1));
  }

  private Map<String, Object> with(Map<String, Object> others, Setting setting, Object wanted) {
    Map<String, Object> changed = new HashMap<>(others);
    changed.put(setting.name(), setting.convert(wanted));
    var unused = check.apply(view(changed));
    return changed;
  }

  private C view(Map<String, Object> of) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, element, arguments) -> requireNonNull(of.get(element.getName()))));
  }

  private String unknown(String name) {
    return "There is no setting %s under %s. Its settings are %s."
        .formatted(name, pid, String.join(", ", settings.keySet()));
  }

  @Override
  public String pid() {
    return pid;
  }

  @Override
  public Map<String, String> values() {
    return show(values);
  }

  @Override
  public Map<String, String> defaults() {
    return show(defaults);
  }

  private static Map<String, String> show(Map<String, Object> typed) {
    Map<String, String> texts = new TreeMap<>();
    typed.forEach((name, value) -> texts.put(name, Setting.show(value)));
    return texts;
  }

  @Override
  public List<String> refusals() {
    return refusals;
  }

  @Override
  public Optional<String> objection(String name, String value) {
    Setting setting = settings.get(name);
    if (setting == null) {
      return Optional.of(unknown(name));
    }
    try {
      with(values, setting, value);
      return Optional.empty();
    } catch (IllegalArgumentException e) {
      return Optional.of(String.valueOf(e.getMessage()));
    }
  }
}

package io.udfdispatch.worker.cleanup;

import java.net.Authenticator;
import java.net.CookieHandler;
import java.net.ProxySelector;
import java.net.ResponseCache;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.TimeZone;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The JVM-wide defaults that any code can change, as they were at one moment. */
final class JvmDefaults {
  private record Saved<T extends @Nullable Object>(
      String name, T value, Supplier<T> getter, Consumer<T> setter) {
    boolean isChanged() {
      return !Objects.equals(value, getter.get());
    }

    void restore() {
      if (isChanged()) {
        setter.accept(value);
      }
    }
  }

  private final List<Saved<?>> defaults = new ArrayList<>();
  private final Properties properties = System.getProperties();
  private final Map<Object, Object> propertyValues = new HashMap<>();

  private JvmDefaults() {}

  static JvmDefaults save() {
    JvmDefaults saved = new JvmDefaults();
    saved.add("System.in", () -> System.in, System::setIn);
    saved.add("System.out", () -> System.out, System::setOut);
    saved.add("System.err", () -> System.err, System::setErr);
    saved.add("the default time zone", TimeZone::getDefault, TimeZone::setDefault);
    // Before the categories, since it sets them too.
    saved.add("the default locale", Locale::getDefault, Locale::setDefault);
    for (Locale.Category category : Locale.Category.values()) {
      saved.add(
          "the default locale",
          () -> Locale.getDefault(category),
          locale -> Locale.setDefault(category, locale));
    }
    saved.add(
        "the handler of uncaught exceptions",
        Thread::getDefaultUncaughtExceptionHandler,
        Thread::setDefaultUncaughtExceptionHandler);
    saved.add("the default Authenticator", Authenticator::getDefault, Authenticator::setDefault);
    saved.add("the default CookieHandler", CookieHandler::getDefault, CookieHandler::setDefault);
    saved.add("the default ProxySelector", ProxySelector::getDefault, ProxySelector::setDefault);
    saved.add("the default ResponseCache", ResponseCache::getDefault, ResponseCache::setDefault);
    // Last, since reading the time zone sets a property.
    saved.propertyValues.putAll(saved.properties);
    return saved;
  }

  private <T extends @Nullable Object> void add(
      String name, Supplier<T> getter, Consumer<T> setter) {
    defaults.add(new Saved<>(name, getter.get(), getter, setter));
  }

  void restore() {
    System.setProperties(properties);
    properties.keySet().retainAll(propertyValues.keySet());
    properties.putAll(propertyValues);
    defaults.forEach(Saved::restore);
  }

  /** The names of the defaults that are not as they were saved. */
  List<String> differences() {
    List<String> names = new ArrayList<>();
    defaults.stream().filter(Saved::isChanged).map(Saved::name).distinct().forEach(names::add);
    if (!propertyValues.equals(System.getProperties())) {
      names.add("the system properties");
    }
    return names;
  }
}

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

  JvmDefaults() {
    add("System.in", () -> System.in, System::setIn);
    add("System.out", () -> System.out, System::setOut);
    add("System.err", () -> System.err, System::setErr);
    add("the default time zone", TimeZone::getDefault, TimeZone::setDefault);
    // Before the categories, since it sets them too.
    add("the default locale", Locale::getDefault, Locale::setDefault);
    for (Locale.Category category : Locale.Category.values()) {
      add(
          "the default locale",
          () -> Locale.getDefault(category),
          locale -> Locale.setDefault(category, locale));
    }
    add(
        "the handler of uncaught exceptions",
        Thread::getDefaultUncaughtExceptionHandler,
        Thread::setDefaultUncaughtExceptionHandler);
    add("the default Authenticator", Authenticator::getDefault, Authenticator::setDefault);
    add("the default CookieHandler", CookieHandler::getDefault, CookieHandler::setDefault);
    add("the default ProxySelector", ProxySelector::getDefault, ProxySelector::setDefault);
    add("the default ResponseCache", ResponseCache::getDefault, ResponseCache::setDefault);
    // Last, since reading the time zone sets a property.
    propertyValues.putAll(properties);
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

package io.udfdispatch.worker.load;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.validation.WorkerKeys;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Parameter;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Chooses a constructor by the names of the parameters that are given, and converts their text. */
public final class Parameters {
  private static final Map<Class<?>, Function<String, Object>> PARSERS =
      Map.of(
          String.class, text -> text,
          Integer.class, Integer::valueOf,
          Long.class, Long::valueOf,
          Float.class, Float::valueOf,
          Double.class, Double::valueOf,
          Boolean.class,
              text ->
                  List.of("false", "true")
                      .get(List.of("false", "true").indexOf(text.toLowerCase(Locale.ROOT)))
                      .equals("true"),
          BigDecimal.class, BigDecimal::new,
          Path.class, Path::of,
          LocalDate.class, LocalDate::parse,
          Duration.class, Duration::parse);

  private Parameters() {}

  /** Those that a session's settings give. */
  public static Map<String, String> in(Map<String, String> sessionConf) {
    return sessionConf.entrySet().stream()
        .filter(entry -> entry.getKey().startsWith(WorkerKeys.PARAMETER))
        .collect(
            Collectors.toUnmodifiableMap(
                entry -> entry.getKey().substring(WorkerKeys.PARAMETER.length()),
                Map.Entry::getValue));
  }

  static Constructor<?> constructorOf(Class<?> type, Set<String> names)
      throws FunctionLoadException {
    List<Constructor<?>> all = List.of(type.getDeclaredConstructors());
    for (Constructor<?> constructor : all) {
      if (Stream.of(constructor.getParameters())
          .map(Parameter::getName)
          .collect(Collectors.toSet())
          .equals(names)) {
        return constructor;
      }
    }
    String known =
        all.stream()
            .map(
                each ->
                    Stream.of(each.getParameters())
                        .map(Parameters::describe)
                        .collect(Collectors.joining(", ", type.getSimpleName() + "(", ")")))
            .sorted()
            .collect(Collectors.joining(", "));
    boolean lacksNames =
        all.stream()
            .flatMap(each -> Stream.of(each.getParameters()))
            .anyMatch(each -> !each.isNamePresent());
    throw new FunctionLoadException(
        names.isEmpty()
            ? "%s has no constructor without arguments. Add one%s, or give the arguments with --param. It has: %s."
                .formatted(
                    type.getName(),
                    type.isMemberClass() ? ", and make the class static" : "",
                    known)
            : "%s has no constructor of exactly the parameters %s. It has: %s.%s"
                .formatted(
                    type.getName(),
                    new TreeSet<>(names),
                    known,
                    lacksNames
                        ? " Compile it with -parameters, so that their names are known."
                        : ""));
  }

  static List<Object> arguments(Constructor<?> constructor, Map<String, String> given)
      throws FunctionLoadException {
    List<Object> arguments = new ArrayList<>();
    for (Parameter parameter : constructor.getParameters()) {
      String text = requireNonNull(given.get(parameter.getName()));
      Class<?> type = MethodType.methodType(parameter.getType()).wrap().returnType();
      Function<String, Object> parser =
          type.isEnum() ? name -> constant(type, name) : PARSERS.get(type);
      String headline =
          "The parameter \"%s\" of %s".formatted(describe(parameter), constructor.getName());
      if (parser == null) {
        throw new FunctionLoadException(
            headline + " cannot be made from text. Take a String, and convert it.");
      }
      try {
        arguments.add(parser.apply(text));
      } catch (RuntimeException misfit) {
        throw new FunctionLoadException("%s cannot take '%s'.".formatted(headline, text), misfit);
      }
    }
    return arguments;
  }

  private static Object constant(Class<?> type, String name) {
    return Stream.of(type.getEnumConstants())
        .filter(each -> ((Enum<?>) each).name().equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow();
  }

  private static String describe(Parameter parameter) {
    return parameter.getType().getSimpleName() + " " + parameter.getName();
  }
}

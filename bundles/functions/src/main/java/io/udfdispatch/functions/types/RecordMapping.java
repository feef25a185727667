package io.udfdispatch.functions.types;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.functions.wire.ColumnType;
import io.udfdispatch.functions.wire.ColumnType.Kind;
import io.udfdispatch.functions.wire.MisfitException;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A record, as a struct. In a result, tipAmount may also be spelt tip_amount or "Tip Amount". */
public final class RecordMapping implements Mapping {
  private record Part(String name, String letters, Method accessor, Mapping mapping) {}

  private final Class<?> type;
  private final List<Part> parts = new ArrayList<>();
  private final Constructor<?> constructor;

  RecordMapping(Class<?> type, Function<RecordComponent, Mapping> mappings) {
    this.type = type;
    RecordComponent[] components = type.getRecordComponents();
    for (RecordComponent component : components) {
      String name = component.getName();
      parts.add(
          new Part(
              name, letters(name), opened(component.getAccessor()), mappings.apply(component)));
    }
    try {
      constructor =
          opened(
              type.getDeclaredConstructor(
                  Stream.of(components).map(RecordComponent::getType).toArray(Class<?>[]::new)));
    } catch (NoSuchMethodException impossible) {
      throw new IllegalStateException(impossible);
    }
  }

  private <T extends AccessibleObject> T opened(T member) {
    if (!member.trySetAccessible()) {
      throw new IllegalArgumentException(
          "The record %s cannot be reached. Open its package in its module-info.java."
              .formatted(type.getName()));
    }
    return member;
  }

  /** Whether a result's column of this name would go to a component. */
  public boolean hasComponent(String name) {
    return parts.stream().anyMatch(part -> part.letters().equals(letters(name)));
  }

  @Override
  public ColumnType column() {
    return ColumnType.nested(
        Kind.STRUCT,
        parts.stream().map(part -> part.mapping().column().named(part.name())).toList());
  }

  @Override
  public @Nullable Object toCell(@Nullable Object value) {
    if (value == null) {
      return null;
    }
    @Nullable Object[] cells = new Object[parts.size()];
    for (int index = 0; index < cells.length; index++) {
      Part part = parts.get(index);
      try {
        cells[index] = part.mapping().toCell(part.accessor().invoke(value));
      } catch (MisfitException misfit) {
        throw misfit.below("." + part.name());
      } catch (ReflectiveOperationException thrown) {
        throw refusal("cannot be read", thrown).below("." + part.name());
      }
    }
    return cells;
  }

  @Override
  public @Nullable Object fromCell(@Nullable Object cell) {
    if (cell == null) {
      return null;
    }
    if (!(cell instanceof Map<?, ?> fields)) {
      throw Scalar.misfit(cell, type);
    }
    @Nullable Object[] arguments = new Object[parts.size()];
    for (int index = 0; index < arguments.length; index++) {
      Part part = parts.get(index);
      Object field =
          fields.containsKey(part.name()) ? fields.get(part.name()) : respelt(part, fields);
      try {
        arguments[index] = part.mapping().fromCell(field);
      } catch (MisfitException misfit) {
        throw misfit.below("." + part.name());
      }
    }
    try {
      return constructor.newInstance(arguments);
    } catch (ReflectiveOperationException thrown) {
      throw refusal("was refused by the constructor of " + type.getSimpleName(), thrown);
    }
  }

  private @Nullable Object respelt(Part part, Map<?, ?> fields) {
    List<?> names =
        fields.keySet().stream().filter(name -> letters("" + name).equals(part.letters())).toList();
    if (names.size() == 1) {
      return fields.get(names.get(0));
    }
    // Beside a field that nothing takes, a missing one is more likely misspelt than left out.
    if (names.isEmpty()
        && part.mapping() instanceof OptionalMapping
        && fields.keySet().stream().allMatch(name -> hasComponent("" + name))) {
      return null;
    }
    throw new MisfitException(
        "has %s for %s.%s. It has %s"
            .formatted(
                names.isEmpty() ? "no field" : "several fields",
                type.getSimpleName(),
                part.name(),
                fields.keySet()));
  }

  private static MisfitException refusal(String problem, ReflectiveOperationException thrown) {
    Throwable cause =
        thrown instanceof InvocationTargetException ? requireNonNull(thrown.getCause()) : thrown;
    return new MisfitException(problem + ": " + cause);
  }

  private static String letters(String name) {
    StringBuilder letters = new StringBuilder();
    name.codePoints().filter(Character::isLetterOrDigit).forEach(letters::appendCodePoint);
    return letters.toString().toLowerCase(Locale.ROOT);
  }
}

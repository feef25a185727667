package io.udfdispatch.functions.types;

import io.udfdispatch.functions.wire.ColumnType;
import io.udfdispatch.functions.wire.ColumnType.Kind;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Finds the mapping of a Java type. */
public final class Mappings {
  private static final String SUPPORTED =
      "Use a record, a primitive, String, BigDecimal, BigInteger, UUID, an enum, a date or time of java.time, or a List, Set, Map, Optional or array of those.";

  private final Map<Class<?>, Scalar<?>> scalars = new HashMap<>();

  /** The records that enclose the type at hand. */
  private final Deque<Type> enclosing = new ArrayDeque<>();

  private Mappings(Dialect dialect) {
    Stream.of(
            Numbers.all(dialect),
            Times.all(dialect),
            Texts.all(),
            List.<Scalar<?>>of(
                Scalar.plain(Boolean.class, ColumnType.of(Kind.BOOLEAN), value -> value),
                Scalar.plain(Void.class, ColumnType.of(Kind.NULL), Object.class::cast)))
        .flatMap(List::stream)
        .forEach(scalar -> scalars.put(scalar.type(), scalar));
  }

  /** Throws IllegalArgumentException, which names the part that has no mapping. */
  public static Mapping of(Type type, Dialect dialect) {
    return new Mappings(dialect)
        .of(
            type,
            Map.of(),
            type instanceof ParameterizedType ? "A part of " + type.getTypeName() : "The type");
  }

  private Mapping of(Type type, Map<Type, Type> variables, String place) {
    if (type instanceof TypeVariable<?> && variables.containsKey(type)) {
      return of(variables.get(type), Map.of(), place);
    }
    if (type instanceof WildcardType wildcard) {
      return of(wildcard.getUpperBounds()[0], variables, place);
    }
    if (type instanceof ParameterizedType generic) {
      List<Type> arguments =
          Stream.of(generic.getActualTypeArguments())
              .map(argument -> variables.getOrDefault(argument, argument))
              .toList();
      return ofGeneric(generic, arguments, variables, place);
    }
    if (type instanceof GenericArrayType || !(type instanceof Class<?> plain)) {
      throw unsupported(type, place);
    }
    Scalar<?> scalar = scalars.get(Scalar.boxed(plain));
    if (scalar != null) {
      return plain.isPrimitive() && plain != void.class ? scalar.primitive() : scalar;
    }
    if (plain.isArray()) {
      return new Sequence(plain, of(plain.getComponentType(), variables, place));
    }
    if (plain.isEnum()) {
      return Texts.ofEnum(plain);
    }
    if (plain.getTypeParameters().length > 0) {
      throw new IllegalArgumentException(
          "%s is %s, without its type arguments. At the top, give them as in new GenericType<List<String>>() {}."
              .formatted(place, plain.getName()));
    }
    return ofRecord(plain, plain, Map.of(), place);
  }

  private Mapping ofGeneric(
      ParameterizedType type, List<Type> arguments, Map<Type, Type> variables, String place) {
    Class<?> raw = (Class<?>) type.getRawType();
    if (raw == List.class || raw == Set.class || raw == Collection.class) {
      return new Sequence(raw, of(arguments.get(0), variables, place));
    }
    if (raw == Optional.class) {
      return new OptionalMapping(of(arguments.get(0), variables, place));
    }
    if (raw == Map.class) {
      if (!(of(arguments.get(0), variables, place) instanceof Scalar<?> keys)) {
        throw new IllegalArgumentException(
            "%s is %s, but a key must be a single value.".formatted(place, type.getTypeName()));
      }
      return new MapMapping(keys, of(arguments.get(1), variables, place));
    }
    Map<Type, Type> own = new HashMap<>(variables);
    for (int index = 0; index < arguments.size(); index++) {
      own.put(raw.getTypeParameters()[index], arguments.get(index));
    }
    return ofRecord(type, raw, own, place);
  }

  private Mapping ofRecord(Type type, Class<?> raw, Map<Type, Type> variables, String place) {
    if (!raw.isRecord()) {
      throw unsupported(type, place);
    }
    if (enclosing.contains(type)) {
      throw new IllegalArgumentException(
          "%s is a %s inside itself, but a column has a fixed depth."
              .formatted(place, raw.getSimpleName()));
    }
    enclosing.push(type);
    Mapping mapping =
        new RecordMapping(
            raw,
            part ->
                of(part.getGenericType(), variables, raw.getSimpleName() + "." + part.getName()));
    enclosing.pop();
    return mapping;
  }

  private static IllegalArgumentException unsupported(Type type, String place) {
    return new IllegalArgumentException(
        "%s is %s, which a worker cannot take or give. %s"
            .formatted(place, type.getTypeName(), SUPPORTED));
  }
}

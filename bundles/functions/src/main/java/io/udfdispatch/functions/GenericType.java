package io.udfdispatch.functions;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import org.jspecify.annotations.NonNull;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ConsumerType;

/** A type with its arguments, written as {@code new GenericType<List<String>>() {}}. Immutable. */
@ConsumerType
public class GenericType<T extends @Nullable Object> {
  private final Type type;

  /**
   * Takes the type from the subclass's declaration.
   *
   * @throws IllegalArgumentException if that names none
   */
  protected GenericType() {
    if (!(getClass().getGenericSuperclass() instanceof ParameterizedType declared)) {
      throw new IllegalArgumentException(
          "Name the type, as in new GenericType<List<String>>() {}.");
    }
    type = declared.getActualTypeArguments()[0];
  }

  private GenericType(Class<?> plain) {
    type = requireNonNull(plain);
  }

  /** A type without arguments. */
  public static <T extends @Nullable Object> GenericType<T> of(Class<@NonNull T> plain) {
    return new GenericType<>(plain);
  }

  /** The type, with its arguments. */
  public final Type type() {
    return type;
  }

  @Override
  public final String toString() {
    return type.getTypeName();
  }
}

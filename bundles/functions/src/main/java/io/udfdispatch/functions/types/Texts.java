package io.udfdispatch.functions.types;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.udfdispatch.functions.wire.ColumnType;
import io.udfdispatch.functions.wire.ColumnType.Kind;
import io.udfdispatch.functions.wire.MisfitException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The types that travel as text or as bytes. */
final class Texts {
  private static final ColumnType TEXT = ColumnType.of(Kind.TEXT);

  private Texts() {}

  static List<Scalar<?>> all() {
    return List.of(
        Scalar.plain(String.class, TEXT, Texts::utf8),
        Scalar.plain(byte[].class, ColumnType.of(Kind.BINARY), byte[]::clone),
        new Scalar<>(
            Character.class,
            TEXT,
            value -> utf8(value.toString()),
            cell -> cell instanceof String text && text.length() == 1 ? text.charAt(0) : null),
        marked(UUID.class, "uuid", UUID::toString, UUID::fromString));
  }

  /** By the names of its constants. */
  static <T> Scalar<T> ofEnum(Class<T> type) {
    Function<T, String> name = constant -> ((Enum<?>) constant).name();
    Map<String, T> constants =
        Stream.of(type.getEnumConstants()).collect(Collectors.toMap(name, constant -> constant));
    Scalar<T> plain = marked(type, "enum", name, constants::get);
    String names = Stream.of(type.getEnumConstants()).map(name).collect(Collectors.joining(" "));
    return new Scalar<>(
        type, plain.column().with(Dialect.CONSTANTS_KEY, names), plain.writer(), plain.reader());
  }

  /** The mark tells the Python worker what the text stands for. */
  static <T> Scalar<T> marked(
      Class<T> type, String mark, Function<T, String> format, Function<String, @Nullable T> parse) {
    return new Scalar<>(
        type,
        TEXT.with(Dialect.TYPE_KEY, mark),
        value -> utf8(format.apply(value)),
        cell -> cell instanceof String text ? parse.apply(text) : null);
  }

  private static byte[] utf8(String text) {
    for (int index = 0; index < text.length(); ) {
      int point = text.codePointAt(index);
      // Java would send a question mark in its place.
      if (point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE) {
        throw new MisfitException("has half of a surrogate pair, at index " + index);
      }
      index += Character.charCount(point);
    }
    return text.getBytes(UTF_8);
  }
}

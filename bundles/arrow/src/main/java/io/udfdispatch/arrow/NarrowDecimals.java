package io.udfdispatch.arrow;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.arrow.flatbuf.Decimal;
import org.apache.arrow.flatbuf.Type;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;

/**
 * Carries decimal32 and decimal64, for which Arrow Java has no vector, so that a host can pass them
 * between a file and a worker that has. In a vector they are fixed-size binary, and the field's
 * metadata keeps precision and scale.
 */
final class NarrowDecimals {
  private static final String KEY = "udfdispatch.decimal";
  private static final Pattern PRECISION_AND_SCALE = Pattern.compile("(-?\\d{1,9}),(-?\\d{1,9})");

  private NarrowDecimals() {}

  static boolean isNarrow(ArrowType type) {
    return type instanceof ArrowType.Decimal decimal && isNarrow(decimal.getBitWidth());
  }

  private static boolean isNarrow(int bits) {
    return bits == Integer.SIZE || bits == Long.SIZE;
  }

  /** The type of a field in a message, if it is one of these. Arrow Java would throw on it. */
  static Optional<ArrowType> typeOf(org.apache.arrow.flatbuf.Field field) {
    return field.typeType() == Type.Decimal
            && field.type(new Decimal()) instanceof Decimal decimal
            && isNarrow(decimal.bitWidth())
        ? Optional.of(
            new ArrowType.Decimal(decimal.precision(), decimal.scale(), decimal.bitWidth()))
        : Optional.empty();
  }

  /** The field as a vector holds it. */
  static Field toBinary(Field field) {
    if (!(field.getType() instanceof ArrowType.Decimal decimal) || !isNarrow(decimal)) {
      return field;
    }
    Map<String, String> metadata = new HashMap<>(field.getMetadata());
    metadata.put(KEY, decimal.getPrecision() + "," + decimal.getScale());
    return with(field, new ArrowType.FixedSizeBinary(decimal.getBitWidth() / Byte.SIZE), metadata);
  }

  /** The inverse of {@link #toBinary}. */
  static Field fromBinary(Field field) {
    if (!(field.getType() instanceof ArrowType.FixedSizeBinary bytes)) {
      return field;
    }
    Matcher numbers = PRECISION_AND_SCALE.matcher(field.getMetadata().getOrDefault(KEY, ""));
    int bits = bytes.getByteWidth() * Byte.SIZE;
    if (!numbers.matches() || !isNarrow(bits)) {
      return field;
    }
    Map<String, String> metadata = new HashMap<>(field.getMetadata());
    metadata.remove(KEY);
    int precision = Integer.parseInt(numbers.group(1));
    return with(
        field,
        new ArrowType.Decimal(precision, Integer.parseInt(numbers.group(2)), bits),
        metadata);
  }

  private static Field with(Field field, ArrowType type, Map<String, String> metadata) {
    return new Field(
        field.getName(), new FieldType(field.isNullable(), type, null, metadata), List.of());
  }
}

package io.udfdispatch.tables;

import io.udfdispatch.arrow.ArrowDataException;
import io.udfdispatch.arrow.Schemas;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.Types.MinorType;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * What DuckDB loses of a Parquet file's schema. It renames fields that are unnamed or differ only
 * in case, and ignores the Arrow schema in which pandas and others keep time zones and durations.
 *
 * @param names those of all fields in the file, at any depth
 * @param written the file's Arrow schema, or no fields
 */
record ParquetLabels(Set<String> names, List<Field> written) {
  private static final Pattern MADE_UP = Pattern.compile("(?s).*_\\d+|C\\d+");

  static ParquetLabels of(DuckDb database, String source) {
    Set<String> names =
        database.rows("SELECT name FROM parquet_schema(" + source + ")").stream()
            .map(row -> row.get(0))
            .collect(Collectors.toSet());
    String query =
        "SELECT value::VARCHAR FROM parquet_kv_metadata(%s) WHERE key = 'ARROW:schema'::BLOB";
    return new ParquetLabels(
        names,
        database.rows(query.formatted(source)).stream()
            .findFirst()
            .map(row -> decode(row.get(0)))
            .orElse(List.of()));
  }

  private static List<Field> decode(String base64) {
    try {
      return Schemas.decode(ByteBuffer.wrap(Base64.getDecoder().decode(base64))).getFields();
    } catch (ArrowDataException | IllegalArgumentException unreadable) {
      // The file is whole without it.
      return List.of();
    }
  }

  /** A tool may change the columns and keep the Arrow schema, which then counts for nothing. */
  Schema restore(Schema read) {
    List<Field> fields = restore(read.getFields(), written);
    boolean isCurrent =
        fields.stream()
            .map(Field::getName)
            .toList()
            .equals(written.stream().map(Field::getName).toList());
    return isCurrent ? new Schema(fields) : read;
  }

  private List<Field> restore(List<Field> read, List<Field> originals) {
    return read.size() != originals.size()
        ? read
        : IntStream.range(0, read.size())
            .mapToObj(index -> restore(read.get(index), originals.get(index)))
            .toList();
  }

  private Field restore(Field read, Field original) {
    ArrowType type = read.getType();
    if (original.getType() instanceof ArrowType.Duration
        && type.equals(MinorType.BIGINT.getType())) {
      type = original.getType();
    } else if (original.getType() instanceof ArrowType.Timestamp zoned
        && zoned.getTimezone() != null
        && type instanceof ArrowType.Timestamp utc
        && utc.getTimezone() != null) {
      type = new ArrowType.Timestamp(utc.getUnit(), zoned.getTimezone());
    }
    boolean isRenamed =
        MADE_UP.matcher(read.getName()).matches() && names.contains(original.getName());
    return new Field(
        isRenamed ? original.getName() : read.getName(),
        new FieldType(read.isNullable(), type, read.getDictionary(), read.getMetadata()),
        restore(read.getChildren(), original.getChildren()));
  }

  /** The first name, at any depth, that DuckDB has made up. */
  Optional<String> madeUpName(List<Field> fields) {
    return fields.stream()
        .flatMap(
            field ->
                Stream.concat(Stream.of(field.getName()), madeUpName(field.getChildren()).stream()))
        .filter(name -> MADE_UP.matcher(name).matches() && !names.contains(name))
        .findFirst();
  }
}

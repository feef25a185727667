package io.udfdispatch.tables;

import io.udfdispatch.arrow.ArrowDataException;
import io.udfdispatch.arrow.Schemas;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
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
record ParquetSchema(Set<String> names, List<Field> written) {
  private static final Pattern GENERATED = Pattern.compile("(?s).*_\\d+|C\\d+");

  static ParquetSchema of(DuckDb database, String source) {
    List<String> names = database.strings("SELECT name FROM parquet_schema(" + source + ")");
    String query =
        "SELECT value::VARCHAR FROM parquet_kv_metadata(%s) WHERE key = 'ARROW:schema'::BLOB";
    List<String> schemas = database.strings(query.formatted(source));
    return new ParquetSchema(
        Set.copyOf(names), schemas.isEmpty() ? List.of() : decode(schemas.get(0)));
  }

  private static List<Field> decode(String base64) {
    try {
      return Schemas.decode(ByteBuffer.wrap(Base64.getDecoder().decode(base64))).getFields();
    } catch (ArrowDataException | IllegalArgumentException unreadable) {
      // The file can be read without its Arrow schema.
      return List.of();
    }
  }

  /** Ignores an Arrow schema with other names: a tool may change the columns and keep it. */
  Schema restore(Schema read) {
    List<Field> fields = restore(read.getFields(), written);
    return namesOf(fields).equals(namesOf(written)) ? new Schema(fields) : read;
  }

  private static List<String> namesOf(List<Field> fields) {
    return fields.stream().map(Field::getName).toList();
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
        GENERATED.matcher(read.getName()).matches() && names.contains(original.getName());
    return new Field(
        isRenamed ? original.getName() : read.getName(),
        new FieldType(read.isNullable(), type, read.getDictionary(), read.getMetadata()),
        restore(read.getChildren(), original.getChildren()));
  }

  /** The first name, at any depth, that DuckDB has generated. */
  Optional<String> generatedName(List<Field> fields) {
    return fields.stream()
        .flatMap(
            field ->
                Stream.concat(
                    Stream.of(field.getName()), generatedName(field.getChildren()).stream()))
        .filter(name -> GENERATED.matcher(name).matches() && !names.contains(name))
        .findFirst();
  }
}

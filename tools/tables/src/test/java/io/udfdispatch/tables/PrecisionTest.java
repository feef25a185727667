package io.udfdispatch.tables;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.udfdispatch.arrow.Schemas;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.DateMilliVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.Types.MinorType;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What Parquet or JSON cannot carry is refused by name, and what they carry is kept. */
class PrecisionTest extends TableCase {
  /** Saves the query's result in Arrow, which alters nothing, and converts that file. */
  private Path write(String query, String name) {
    Path source = folder.resolve("source.arrows");
    try (BufferAllocator allocator = new RootAllocator();
        DuckDb database = new DuckDb(allocator, TableException::new);
        ArrowReader result = database.stream(query, 1000);
        ArrowStreamWriter writer =
            new ArrowStreamWriter(
                result.getVectorSchemaRoot(), result, Files.newOutputStream(source))) {
      while (result.loadNextBatch()) {
        writer.writeBatch();
      }
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    return Contents.copy(source, folder.resolve(name));
  }

  @ParameterizedTest
  @ValueSource(strings = {"'nan'::DOUBLE", "'-inf'::FLOAT", "[{x: 'inf'::DOUBLE}]"})
  void jsonLinesRefusesWhatIsNotANumberInJson(String value) {
    String query = "SELECT " + value + " AS ratio";
    assertThatThrownBy(() -> write(query, "t.jsonl"))
        .hasMessageContainingAll("'ratio'", "JSON cannot express");
    assertThat(read(write(query, "t.parquet")).rows())
        .singleElement()
        .asString()
        .containsPattern("NaN|Infinity");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "INTERVAL 1500 MICROSECONDS",
        "[INTERVAL 1 MICROSECOND]",
        "INTERVAL 1200 HOURS",
        "-INTERVAL 1 SECOND"
      })
  void parquetRefusesASpanThatItWouldAlter(String value) {
    assertThatThrownBy(() -> write("SELECT " + value + " AS wait", "t.parquet"))
        .hasMessageContainingAll("'wait'", "Write an Arrow file");
  }

  @Test
  void aDateWhoseDaysExceed32BitsIsRefused() {
    try (BufferAllocator allocator = new RootAllocator();
        DateMilliVector dates = new DateMilliVector("due", allocator)) {
      dates.setSafe(0, 86_400_000L << 33);
      dates.setValueCount(1);

      assertThatThrownBy(() -> new Convertibility("t.csv", Format.CSV).checkValues(dates))
          .hasMessageContainingAll("'due'", "Write an Arrow file");
    }
  }

  @Test
  void parquetKeepsSpansOfMilliseconds() {
    String query = "SELECT INTERVAL '1 month 60 days 1100 hours 1 millisecond' AS wait";
    assertThat(read(write(query, "t.parquet"))).isEqualTo(read(write(query, "t.arrow")));
  }

  @Test
  void zonedNanosecondsAreCutOnlyOnRequest() throws IOException {
    Path file = write("SELECT '1970-01-01 00:00:00.000001999'::TIMESTAMP_NS AS seen", "t.parquet");
    assertThat(read(file).rows()).containsExactly("1970-01-01T00:00:00.000001999");
    // DuckDB cannot write the type. In Thrift's compact form, this sets isAdjustedToUTC.
    Files.writeString(
        file,
        Files.readString(file, ISO_8859_1).replace("\u008C\u0012\u001C<", "\u008C\u0011\u001C<"),
        ISO_8859_1);
    assertThatThrownBy(() -> read(file)).hasMessageContainingAll("'seen'", "--cut-nanoseconds");
    assertThat(read(file, "--cut-nanoseconds").rows()).containsExactly("1");
  }

  /** DuckDB writes no Arrow schema, and no names that differ only in case, so both are put in. */
  private Path parquet(String columns, Field... written) throws IOException {
    Path file = folder.resolve("t.parquet");
    ByteBuffer schema = Base64.getEncoder().encode(Schemas.encode(new Schema(List.of(written))));
    try (BufferAllocator allocator = new RootAllocator();
        DuckDb database = new DuckDb(allocator, TableException::new)) {
      database.execute(
          "COPY (SELECT %s FROM range(1500)) TO %s (KV_METADATA {'ARROW:schema': '%s'})"
              .formatted(columns, Sql.literal(file.toString()), ISO_8859_1.decode(schema)));
    }
    return Files.writeString(
        file, Files.readString(file, ISO_8859_1).replace("twin", "FARE"), ISO_8859_1);
  }

  @Test
  void parquetGivesTheZonesDurationsAndNamesOfItsArrowSchema() throws IOException {
    Field wait = Field.nullable("element", new ArrowType.Duration(TimeUnit.MILLISECOND));
    Contents table =
        read(
            parquet(
                "1 AS fare, to_timestamp(1) AS twin, [range] AS waits",
                Field.nullable("fare", MinorType.INT.getType()),
                Field.nullable("FARE", new ArrowType.Timestamp(TimeUnit.SECOND, "Asia/Tokyo")),
                new Field("waits", FieldType.nullable(ArrowType.List.INSTANCE), List.of(wait))));
    assertThat(table.names()).containsExactly("fare", "FARE", "waits");
    assertThat(table.types()).contains("Timestamp(MICROSECOND, Asia/Tokyo)");
    assertThat(table.rows()).hasSize(1500).endsWith("1|1000000|[1.499000000]");
    assertThat(notes).isEmpty();
  }

  @Test
  void anArrowSchemaOfOtherColumnsIsIgnored() throws IOException {
    Field wait = Field.nullable("wait", new ArrowType.Duration(TimeUnit.SECOND));
    Contents table = read(parquet("range AS fare, range AS twin", wait, wait));
    assertThat(table.types()).containsOnly("Int(64, true)");
    assertThat(table.names()).containsExactly("fare", "FARE_1");
    assertThat(notes).singleElement().asString().contains("renamed to 'FARE_1'");
  }

  @Test
  void halfFloatsDayTimeIntervalsAndNegativeScalesAreRefusedByName() {
    for (ArrowType type :
        List.of(
            MinorType.FLOAT2.getType(),
            MinorType.INTERVALDAY.getType(),
            new ArrowType.Decimal(5, -2, 128))) {
      assertThatThrownBy(
              () -> new Convertibility("t.csv", Format.CSV).checkType(Field.nullable("n", type)))
          .hasMessageContainingAll("'n' has the type " + type, "Write an Arrow file");
    }
  }

  @Test
  void aDamagedPageInMidFileIsAnErrorAndNotAnEnd() throws IOException {
    Path file = write("SELECT range AS n FROM range(400000)", "t.parquet");
    byte[] bytes = Files.readAllBytes(file);
    Arrays.fill(bytes, bytes.length * 3 / 4, bytes.length * 3 / 4 + 4096, (byte) 0xFF);
    Files.write(file, bytes);
    try (BufferAllocator allocator = new RootAllocator();
        Tables tables = new Tables(allocator, note -> {});
        Batches table = tables.read(options(file), 1000)) {
      assertThat(table.next()).isTrue();
      assertThatThrownBy(() -> Contents.of(table, allocator))
          .isInstanceOf(TableException.class)
          .hasMessageContainingAll("t.parquet", "looks damaged");
    }
  }
}

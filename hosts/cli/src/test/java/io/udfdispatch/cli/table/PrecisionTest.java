package io.udfdispatch.cli.table;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What Parquet or JSON cannot carry is refused by name. */
class PrecisionTest extends TableCase {
  private Path write(String query, String name) {
    Path target = folder.resolve(name);
    try (BufferAllocator allocator = new RootAllocator();
        DuckDb database = new DuckDb(allocator, TableException::new);
        Tables tables = new Tables(allocator);
        Output output = tables.toFile(target);
        Batches table = database.stream(query, 1000)) {
      output.write(table);
    }
    return target;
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

  @Test
  void aDamagedPageInMidFileIsAnErrorAndNotAnEnd() throws IOException {
    Path file = write("SELECT range AS n FROM range(400000)", "t.parquet");
    byte[] bytes = Files.readAllBytes(file);
    Arrays.fill(bytes, bytes.length * 3 / 4, bytes.length * 3 / 4 + 4096, (byte) 0xFF);
    Files.write(file, bytes);
    try (BufferAllocator allocator = new RootAllocator();
        Tables tables = new Tables(allocator);
        Batches table = tables.read(file, 1000)) {
      assertThat(table.next()).isTrue();
      assertThatThrownBy(() -> Contents.of(table, allocator))
          .isInstanceOf(TableException.class)
          .hasMessageContainingAll("t.parquet", "looks damaged");
    }
  }
}

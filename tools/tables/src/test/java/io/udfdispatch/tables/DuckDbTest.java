package io.udfdispatch.tables;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.udfdispatch.tables.input.TableInput;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables beside DuckDB, which 1.0.0 wrote its Parquet and its text with. */
class DuckDbTest extends TableCase {
  private static final String FLAT =
      """
      true AS flag, -7::TINYINT AS tiny, 18446744073709551615::UBIGINT AS huge, 0.1::FLOAT AS single,
      1e16::DOUBLE AS large, 1e-5::DOUBLE AS small, 12345678.5::DOUBLE AS plain, 1.50::DECIMAL(9, 2) AS money,
      'é "x", \\' || chr(10) AS text, '\\xFFa'::BLOB AS bytes, DATE '0044-03-15' AS day, TIME '07:41:10.5' AS clock,
      TIMESTAMP '1969-12-31 23:59:59.999' AS local, TIMESTAMPTZ '2024-03-31 01:30:00+02' AS zoned,
      '2024-01-01 00:00:00.000000001'::TIMESTAMP_NS AS fine, INTERVAL '14 months 3 days 26 hours 1 ms' AS wait,
      'b5c1e6a2-1111-4222-8333-444455556666'::UUID AS id, NULL::INT AS nothing
      """;
  private static final String NESTED =
      "[1, NULL] AS list, {a: 'x', b: [{c: 1.5::DOUBLE}]} AS struct, MAP {1: 'one'} AS map";

  /** The first column of the result, if there is one. In the SQL, ~ stands for the folder. */
  private List<String> sql(String query) throws SQLException {
    try (Connection database = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = database.createStatement()) {
      statement.execute("SET TimeZone = 'UTC'; SET threads = 1");
      List<String> values = new ArrayList<>();
      if (statement.execute(query.replace("~", folder + "/"))) {
        for (ResultSet result = statement.getResultSet(); result.next(); ) {
          values.add(result.getString(1));
        }
      }
      return values;
    }
  }

  private Path parquet(String query, String options) throws SQLException {
    sql("COPY (%s) TO '~in.parquet' (FORMAT parquet %s)".formatted(query, options));
    return folder.resolve("in.parquet");
  }

  private void assertCopyIsEqual() throws SQLException {
    Contents.copy(folder.resolve("in.parquet"), folder.resolve("out.parquet"));
    for (String column : sql("DESCRIBE FROM '~in.parquet'")) {
      String digest =
          "SELECT min(typeof(c)) || count(*) || md5(string_agg(md5(coalesce(c::VARCHAR, '')), '')) FROM (SELECT \"%s\" AS c FROM '~%s.parquet')";
      assertThat(sql(digest.formatted(column, "out")))
          .as(column)
          .isEqualTo(sql(digest.formatted(column, "in")));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"snappy", "gzip", "zstd", "brotli", "lz4_raw", "uncompressed"})
  void everyTypeComesBackFromParquet(String codec) throws SQLException {
    parquet(
        "SELECT range, %s, %s FROM range(3000)".formatted(FLAT, NESTED), ", COMPRESSION " + codec);
    assertCopyIsEqual();
    assertThat(sql("SELECT DISTINCT compression FROM parquet_metadata('~out.parquet')"))
        .containsExactly("SNAPPY");
  }

  @ParameterizedTest
  @ValueSource(strings = {"csv", "jsonl"})
  void valuesAreSpelledAlike(String format) throws Exception {
    Path source = parquet("SELECT " + FLAT + (format.equals("csv") ? "" : ", " + NESTED), "");
    sql("COPY (FROM '~in.parquet') TO '~theirs.%s'".formatted(format));
    // In JSON, DuckDB lays these numbers out in another way.
    String theirs =
        Files.readString(folder.resolve("theirs." + format))
            .replace("0.10000000149011612", "0.1")
            .replace("10000000000000000.0", "1e+16")
            .replace("0.00001", "1e-05")
            .replace("\"money\":1.5,", "\"money\":1.50,");
    assertThat(Contents.copy(source, folder.resolve("ours." + format))).hasContent(theirs);
  }

  @Test
  void aNestedValueIsJsonInCsv() throws SQLException {
    assertThat(read(Contents.copy(parquet("SELECT " + NESTED, ""), folder.resolve("t.csv"))).rows())
        .containsExactly("[1, null]|{\"a\": \"x\", \"b\": [{\"c\": 1.5}]}|{\"1\": \"one\"}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ", PARQUET_VERSION v2, COMPRESSION zstd"})
  void aRowGroupThatIsTooLargeIsReadInPiecesWithEveryValue(String options) throws SQLException {
    String varied =
        "if(range % 7 = 0, NULL, range(range % 4)) AS some, repeat(range::VARCHAR, 25000) AS wide";
    Path file =
        parquet(
            "SELECT range, %s, %s, %s FROM range(3000)".formatted(FLAT, NESTED, varied), options);
    assertThat(sql("SELECT num_row_groups FROM parquet_file_metadata('~in.parquet')"))
        .containsExactly("1");
    try (BufferAllocator allocator = new RootAllocator(64 << 20);
        TableInput table = TableInput.open(options(file), 1_000_000, 0, allocator, note -> {})) {
      assertThat(table.next()).isTrue();
      assertThat(table.root().getRowCount()).isLessThan(1000);
    }
    assertCopyIsEqual();
  }

  @ParameterizedTest
  @ValueSource(strings = {"'nan'::DOUBLE", "'-inf'::FLOAT", "[{ratio: 'inf'::DOUBLE}]"})
  void jsonRefusesWhatIsNoNumberThere(String value) throws SQLException {
    Path file = parquet("SELECT " + value + " AS ratio", "");
    assertThatThrownBy(() -> Contents.copy(file, folder.resolve("t.jsonl")))
        .hasMessageContainingAll("'ratio'", "JSON cannot express");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      'org.apache.spark.legacyDateTime': '' | DATE '1500-06-01'
      'org.apache.spark.legacyDateTime': '' | [TIMESTAMPTZ '1890-06-01']
      'org.apache.spark.version': '2.4.8'   | DATE '0001-01-01'
      """)
  void sparksLegacyCalendarIsRefusedWhereItWouldShiftADate(String mark, String old)
      throws SQLException {
    String options = ", KV_METADATA {" + mark + "}";
    Path file = parquet("SELECT " + old + " AS born", options);
    assertThatThrownBy(() -> read(file)).hasMessageContainingAll("legacy calendar", "CORRECTED");
    assertThat(read(parquet("SELECT DATE '1970-01-02' AS born", options)).rows())
        .containsExactly("1");
    assertThat(read(parquet("SELECT " + old + " AS born", "")).rows()).hasSize(1);
  }

  @Test
  void aDamagedPageInMidFileIsAnErrorAndNotAnEnd() throws Exception {
    Path file = parquet("SELECT range AS n FROM range(400000)", "");
    byte[] bytes = Files.readAllBytes(file);
    Arrays.fill(bytes, bytes.length * 3 / 4, bytes.length * 3 / 4 + 4096, (byte) 0xFF);
    Files.write(file, bytes);
    assertThatThrownBy(() -> read(file))
        .isInstanceOf(TableException.class)
        .hasMessageContainingAll("in.parquet", "looks damaged");
  }
}

package io.udfdispatch.tables;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A value in a text file keeps its meaning. */
class ValuesTest extends TableCase {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          -9223372036854775808            |                      | -9223372036854775808
          −5                              |                      | -5
          1,234,567                       |                      | 1234567
          1.234                           |                      | 1.234
          0,125                           |                      | 0.125
          -0.0                            |                      | -0.0
          1,5E3                           |                      | 1500.0
          4.9e-324                        |                      | 4.9E-324
          1969-12-31                      |                      | -1
          31-Jan-2024                     |                      | 19753
          Sept. 1, 2024                   |                      | 19967
          1/31/2024 12:05 AM              |                      | 2024-01-31T00:05
          31.01.2024, 1:05:09,25 pm       |                      | 2024-01-31T13:05:09.250
          1970-01-01T00:00:00.000001000Z  |                      | 1
          1970-01-01 00:00:00 -0130       |                      | 5400000000
          1970-01-01 00:00:01 UTC         |                      | 1000000
          12:01 AM                        |                      | 60000000
          24-01-31                        | --date-order ymd     | 19753
          31 Jan 2024                     | --date-order ymd     | 19753
          1700000000000.1235              |                      | 1.7000000000001235E12
          31/12/69                        | --date-order dmy     | -1
          007                             | --type a=bigint      | 7
          12.0                            | --type a=bigint      | 12
          20240131                        | --type a=date        | 19753
          45779.3202546296                | --type a=timestamp   | 2025-05-02T07:41:10
          Yes                             | --type a=boolean     | true
          0:01                            | --type a=time        | 60000000
          1.50                            | --all-text           | 1.50
          """)
  void aSpellingHasItsValue(String spelling, @Nullable String flags, String value)
      throws IOException {
    assertThat(csv("a\n\"" + spelling + "\"\n", words(flags)).rows()).containsExactly(value);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "007",
        "00.5",
        "12345678901234567890",
        "9007199254740993.0",
        "999999999999999.99",
        "90000000000000.0001",
        "1e-999",
        "1,23,4",
        "1.2.3",
        "192.168.100.101",
        "912 345 678",
        "10.0.0.1",
        "1.",
        "-",
        "3:10",
        "24:00:00",
        "31/02/2024",
        "May 2024",
        "12%",
        " x "
      })
  void whatNoTypeHoldsStaysAsItIsWritten(String text) throws IOException {
    Contents table = csv("a\n\"" + text + "\"\n");
    assertThat(table.types()).containsExactly("Utf8");
    assertThat(table.rows()).containsExactly(text);
  }

  @Test
  void everyDoubleComesBackAsItWasPrinted() throws IOException {
    Random random = new Random(1);
    List<String> numbers =
        Stream.generate(
                () -> random.nextBoolean() ? random.nextDouble() : random.nextInt() / 1000.0)
            .limit(20_000)
            .map(String::valueOf)
            .toList();
    assertThat(csv("a\n" + String.join("\n", numbers)).rows()).isEqualTo(numbers);
  }

  @Test
  void anUntypedValueOnLine500000IsNeitherDroppedNorAltered() throws IOException {
    Contents table = csv("a,b,c\n" + "1,1.50,1\n".repeat(499_998) + "1.5,oops,007\n");
    assertThat(table.rows()).hasSize(499_999).startsWith("1.0|1.50|1").endsWith("1.5|oops|007");
    assertThat(notes).singleElement().asString().contains("'b'", "'oops' on line 500000");
  }

  @ParameterizedTest
  @ValueSource(strings = {"2024-01-31", "true", "1.5"})
  void anIntegerThatMakesAColumnTextIsNoted(String value) throws IOException {
    assertThat(csv("a\n%s\n%s\n9007199254740993\n".formatted(value, value)).types())
        .containsExactly("Utf8");
    assertThat(notes).singleElement().asString().contains("'9007199254740993' on line 4");
  }

  @Test
  void theNoteNamesTheValueThatMadeACommaTheDecimalMark() throws IOException {
    assertThat(csv("a\n\"1,200\"\n\"12,50\"\n\"3,000\"\n").rows())
        .containsExactly("1.2", "12.5", "3.0");
    assertThat(notes)
        .singleElement()
        .asString()
        .contains("decimal commas, as in '12,50' on line 3");
  }

  /** Past the first rows, values are converted as they are read, and these undo that. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      7          | 7          | 7          | 7
      7          | 0.5        | 7.0        | 0.5
      NA         | 7          | null       | 7
      1.500      | 2.500,5    | 1500.0     | 2500.5
      01/02/2024 | 01/31/2024 | 19724      | 19753
      2024-01-31 | soon       | 2024-01-31 | soon
      """)
  void aLateValueSettlesAllBeforeIt(String early, String late, String first, String last)
      throws IOException {
    String padding = ";" + "x".repeat(100) + "\n";
    List<String> rows =
        csv("a;b\n" + (early + padding).repeat(50_000) + late + padding).rows().stream()
            .map(row -> row.split("\\|", 2)[0])
            .toList();
    assertThat(rows.subList(0, 50_000)).containsOnly(first);
    assertThat(rows).hasSize(50_001).endsWith(last);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      null      | "x"           | null      | x
      "x"       | 1             | "x"       | 1
      []        | [1]           | []        | [1]
      [{"k":1}] | [{"k":1}]     | [{"k":1}] | [{"k":1}]
      {"k":1}   | {"k":2,"m":3} | {"k":1}   | {"k":2,"m":3}
      """)
  void aLateJsonValueSettlesAllBeforeIt(String early, String late, String first, String last)
      throws IOException {
    String line = "{\"a\":%s,\"b\":\"" + "x".repeat(100) + "\"}\n";
    List<String> rows =
        jsonl(line.formatted(early).repeat(50_000) + line.formatted(late)).rows().stream()
            .map(row -> row.split("\\|", 2)[0])
            .toList();
    assertThat(rows.subList(0, 50_000)).containsOnly(first);
    assertThat(rows).hasSize(50_001).endsWith(last);
  }

  @Test
  void jsonStringsStayAsTheyAreWrittenUnlessAFlagTypesThem() throws IOException {
    String line = "{\"at\":\"2025-03-01T23:30:00-08:00\",\"title\":\"May 5, 2025\",\"n\":\"NA\"}\n";
    assertThat(
            Contents.copy(
                Files.writeString(folder.resolve("in.jsonl"), line), folder.resolve("out.jsonl")))
        .hasContent(line);
    assertThat(jsonl(line, "--type", "at=timestamptz").rows())
        .containsExactly("1740900600000000|May 5, 2025|NA");
  }

  @Test
  void aJsonFileHasAnArrayOrLinesButNoWrappedTable() throws IOException {
    Path file = folder.resolve("t.json");
    for (String text :
        List.of("[\n {\n  \"a\": 1\n },\n {\"a\": 2}\n]\n", "{\"a\":1}\n{\"a\":2}\n")) {
      assertThat(read(Files.writeString(file, text)).rows()).containsExactly("1", "2");
    }
    for (String text :
        List.of("{\"a\":{\"0\":1,\"1\":2}}", "{\"columns\":[\"a\"],\"data\":[[1]]}")) {
      Files.writeString(file, text);
      assertThatThrownBy(() -> read(file))
          .hasMessageContainingAll("orient=\"records\"", "--input-format jsonl");
      assertThat(read(file, "--input-format", "jsonl").rows()).hasSize(1);
    }
  }

  @Test
  void aYearIsNoSerialDate() {
    assertThatThrownBy(() -> csv("a\n2024\n", "--type", "a=date"))
        .hasMessageContaining("'2024' on line 2, which is not a date");
  }

  @Test
  void nestedJsonNumbersKeepEveryDigit() throws IOException {
    Contents table =
        jsonl(
            """
            {"o":{"mix":9007199254740993,"id":12345678901234567890123,"n":1},"l":[9007199254740993,0.5]}
            {"o":{"mix":0.5,"id":1,"n":9223372036854775807},"l":null}
            """);
    assertThat(table.rows())
        .containsExactly(
            "{\"mix\":\"9007199254740993\",\"id\":\"12345678901234567890123\",\"n\":1}|[\"9007199254740993\",\"0.5\"]",
            "{\"mix\":\"0.5\",\"id\":\"1\",\"n\":9223372036854775807}|null");
  }

  @Test
  void nestedNullsAndEmptiesKeepTheirPlacesAcrossBatches() throws IOException {
    String lines =
        """
        {"l":[{"x":[1,null]},null,{"x":[]},{}],"e":{},"A":true}
        {"l":[],"a":""}
        {"l":[{"x":null}]}
        """;
    List<String> rows =
        List.of(
            "[{\"x\":[1,null]},null,{\"x\":[]},{}]|{}|true|null",
            "[]|null|null|",
            "[{}]|null|null|null");
    assertThat(jsonl(lines.repeat(900)).rows())
        .isEqualTo(Collections.nCopies(900, rows).stream().flatMap(List::stream).toList());
  }

  @Test
  void mixedJsonValuesBecomeTheirTextUnlessAFlagSettlesThem() throws IOException {
    String lines = "{\"a\":1.50}\n{\"a\":\"n/a\"}\n";
    assertThat(jsonl(lines).rows()).containsExactly("1.50", "\"n/a\"");
    assertThat(notes).singleElement().asString().contains("'a'", "line 2", "--null");
    assertThat(jsonl(lines, "--null", "n/a").rows()).containsExactly("1.5", "null");
    assertThat(jsonl("{\"a\":\"7\"}\n{\"a\":8}", "--type", "a=bigint").types())
        .containsExactly("Int(64, true)");
    assertThat(jsonl("{\"a\":{\"k\":[1e2]}}", "--all-text").rows())
        .containsExactly("{\"k\":[1e2]}");
  }

  @Test
  void aJsonNumberIgnoresTheDecimalMarkOfStringsBesideIt() throws IOException {
    assertThat(jsonl("{\"a\":1.234}\n{\"a\":\"1,5\"}", "--type", "a=double").rows())
        .containsExactly("1.234", "1.5");
  }

  @Test
  void aSpaceWithinQuotesIsPartOfTheValue() throws IOException {
    assertThat(csv("a, b\nx, \" y\"\n").rows()).containsExactly("x| y");
  }

  @Test
  void aColumnThatContradictsAFlagIsNoted() throws IOException {
    assertThat(csv("a\n31/01/2024\n", "--date-order", "mdy").types()).containsExactly("Utf8");
    assertThat(notes).singleElement().asString().contains("'31/01/2024' on line 2");
  }

  @Test
  void jsonMayHaveTenThousandKeysAndNoMore() throws IOException {
    String keys =
        IntStream.range(0, 9999).mapToObj("\"k%d\":1"::formatted).collect(Collectors.joining(","));
    assertThat(jsonl("{\"a\":{" + keys + "}}").names()).containsExactly("a");
    assertThatThrownBy(() -> jsonl("{\"b\":1,\"a\":{" + keys + "}}"))
        .hasMessageContaining("more than 10,000 different keys");
  }

  @Test
  void jsonThatCannotBeKeptIsRefusedByLine() {
    Map.of(
            "{\"a\":1,\"a\":2}",
            "has the key 'a' twice",
            "{\"a\":\"\\ud800\"}",
            "has an escape for half",
            "7",
            "has a row that is not a JSON object",
            "{\"a\":[1",
            "is not valid JSON",
            "{\"a\":" + "[".repeat(99),
            "is not valid JSON: Document nesting")
        .forEach(
            (line, cause) ->
                assertThatThrownBy(() -> jsonl("{}\n\n" + line))
                    .hasMessageContaining("line 3 " + cause));
  }
}

package io.udfdispatch.tables;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Several files are one table. */
class PartsTest extends TableCase {
  /** Saves the CSV text in the format that the name has. */
  private Path save(String name, String text) throws IOException {
    Path file = folder.resolve("t").resolve(name);
    Files.createDirectories(file.getParent());
    return Contents.copy(Files.writeString(folder.resolve("source.csv"), text), file);
  }

  private Path saveAsItIs(String name, String text) throws IOException {
    return Files.writeString(Files.createDirectories(folder.resolve("t")).resolve(name), text);
  }

  private Contents table(String... flags) {
    return read(folder.resolve("t"), flags);
  }

  @ParameterizedTest
  @ValueSource(strings = {".csv", ".csv.gz", ".json", ".parquet", ".arrow"})
  void aFolderIsItsFilesInOrderWithoutTheHiddenOnes(String extension) throws IOException {
    save("part-00001" + extension, "a,b\n3,z\n");
    save("part-00000" + extension, "a,b\n1,x\n2,y\n");
    save("_temporary/0/part-00002" + extension, "a,b\n9,no\n");
    Files.writeString(folder.resolve("t/.part-00000.crc"), "crc");
    Files.createFile(folder.resolve("t/_SUCCESS"));
    assertThat(table().rows()).containsExactly("1|x", "2|y", "3|z");
    assertThat(notes).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {".csv", ".jsonl", ".parquet", ".arrows"})
  void columnsAreJoinedByNameInTheTypeThatHoldsThem(String extension) throws IOException {
    save("1" + extension, "id,n,old\n1,1,x\n");
    save("2" + extension, "new,n,id\ntrue,0.5,2\n");
    assertThat(table().names()).containsExactly("id", "n", "old", "new");
    assertThat(table().rows()).containsExactly("1|1.0|x|null", "2|0.5|null|true");
  }

  @Test
  void manyLargePartsKeepEveryRowInItsPlace() throws IOException {
    List<String> rows = IntStream.range(0, 400_000).mapToObj(String::valueOf).toList();
    for (int part = 0; part < 4; part++) {
      save(
          "p=" + part + "/f.csv",
          "a\n" + String.join("\n", rows.subList(part * 100_000, (part + 1) * 100_000)));
    }
    assertThat(
            table()
                .rows()
                .equals(
                    rows.stream().map(row -> row + "|" + Integer.parseInt(row) / 100_000).toList()))
        .isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {".csv", ".parquet"})
  void partitionsAreColumns(String extension) throws IOException {
    save("year=2024/zip=007/city=A%2FB+C 5%/f" + extension, "a\n1\n");
    save("year=__HIVE_DEFAULT_PARTITION__/zip=123/city=D/f" + extension, "a\n2\n");
    assertThat(table())
        .isEqualTo(
            new Contents(
                List.of("a", "year", "zip", "city"),
                List.of("Int(64, true)", "Int(64, true)", "Utf8", "Utf8"),
                List.of("1|2024|007|A/B+C 5%", "2|null|123|D")));
    assertThat(table("--type", "year=text").types().get(1)).isEqualTo("Utf8");
  }

  @Test
  void aFilesOwnColumnOutranksItsFolder() throws IOException {
    save("k=1/f.parquet", "k,a\n1.5,x\n");
    assertThat(table().rows()).containsExactly("1.5|x");
  }

  @Test
  void patternsAndRepeatedInputsChooseFilesAndTheirOrder() throws IOException {
    Path first = save("a.csv", "n\n1\n");
    Path second = save("b.csv", "n\n2\n");
    save("deep/er/c.csv", "n\n3\n");
    save("d.parquet", "n\n4\n");
    assertThat(read(folder.resolve("t/*.csv")).rows()).containsExactly("1", "2");
    assertThat(read(folder.resolve("t/**/*.csv")).rows()).containsExactly("1", "2", "3");
    assertThat(read(second, "--input", first.toString()).rows()).containsExactly("2", "1");
    assertThatThrownBy(this::table).hasMessageContainingAll("d.parquet", "another format");
    assertThatThrownBy(() -> read(folder.resolve("t/*.tsv")))
        .hasMessageContaining("stands for no file");
  }

  @Test
  void partsWithoutRowsAddNothing() throws IOException {
    save("1.csv", "a\n");
    save("2.csv", "a\n7\n");
    Files.createFile(folder.resolve("t/0.csv"));
    assertThat(table())
        .isEqualTo(new Contents(List.of("a"), List.of("Int(64, true)"), List.of("7")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      .parquet | id,n~1,2  | id,n~1,x  | "n" is Int(64, true) at first and Utf8 later
      .parquet | id,n~1,2  | id,N~1,2  | the columns [N] where the files before it have [n]
      .csv     | id,n~1,2  | id,N~1,2  | the columns [N] where the files before it have [n]
      .csv     | al,rome~x,y | bo,oslo~x,y | --header-row 0
      """)
  void partsThatDoNotFitAreRefusedByName(
      String extension, String first, String second, String cause) throws IOException {
    save("1" + extension, first.replace('~', '\n'));
    save("2" + extension, second.replace('~', '\n'));
    assertThatThrownBy(this::table).hasMessageContainingAll("2" + extension, cause);
  }

  @Test
  void aMessageNamesThePartThatHasTheValue() throws IOException {
    save("1.csv", "d\n2024-01-31\n");
    Files.writeString(folder.resolve("t/2.csv"), "d\n01/02/2024\n");
    assertThatThrownBy(this::table)
        .hasMessageContainingAll("on line 2 of", "2.csv", "--date-order");
  }

  @Test
  void aDeltaTableIsRefused() throws IOException {
    save("1.parquet", "a\n1\n");
    Files.createDirectory(folder.resolve("t/_delta_log"));
    assertThatThrownBy(this::table).hasMessageContaining("deleted rows");
    assertThatThrownBy(() -> read(folder.resolve("t/*.parquet")))
        .hasMessageContaining("deleted rows");
  }

  @Test
  void sparksFirstRowOfWordsIsNotTakenForAHeader() throws IOException {
    save("part-00000-" + new UUID(1, 2) + "-c000.csv", "al,rome\nbo,oslo\n");
    assertThatThrownBy(this::table).hasMessageContainingAll("--header-row 0", "--header-row 1");
    assertThat(table("--header-row", "0").rows()).containsExactly("al|rome", "bo|oslo");
  }

  @Test
  void sparksEscapesDoNotHideThatTheHeaderIsMissing() throws IOException {
    saveAsItIs("part-0.csv", "1,\"a 5\\\" nail\"\n2,x\n");
    assertThatThrownBy(this::table).hasMessageContaining("--header-row 0");
    assertThat(table("--header-row", "0").rows()).containsExactly("1|a 5\" nail", "2|x");
  }

  @Test
  void oneFilesDecimalMarkDoesNotDecideAnothers() throws IOException {
    saveAsItIs("a.csv", "id,x\n1,1.234\n");
    saveAsItIs("b.csv", "id;x\n2;1.234\n");
    assertThatThrownBy(this::table).hasMessageContaining("--decimal");
    saveAsItIs("b.csv", "id;x\n2;2,5\n");
    assertThatThrownBy(this::table).hasMessageContainingAll("a.csv", "a separate run");
    saveAsItIs("b.csv", "id;x\n2;2.5\n");
    assertThat(table().rows()).containsExactly("1|1.234", "2|2.5");
  }

  @Test
  void aValueWithTwoMeaningsIsNotDecidedByAFileWithAnotherDelimiter() throws IOException {
    saveAsItIs("b.csv", "id;x\n1;1.250\n2;800\n");
    for (String before : List.of("a.csv", "c.csv")) {
      saveAsItIs("a.csv", "id,x\n3,7\n");
      saveAsItIs(before, "id,x\n3,12.5\n");
      assertThatThrownBy(this::table).hasMessageContainingAll("b.csv", "fraction or thousands");
    }
    assertThat(table("--decimal", "point").rows()).contains("1|1.25", "3|12.5");
    saveAsItIs("c.csv", "id,x\n3,heavy\n");
    assertThat(table().rows()).contains("1|1.250", "3|heavy");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 150_000})
  void filesFromTwoCountriesAreEachReadInTheirOwnWay(int rows) throws IOException {
    saveAsItIs("a.csv", "x,day\n" + "1.5,4/25/2027\n".repeat(rows));
    saveAsItIs("b.csv", "x;day\n1.250;03.04.2027\n" + "2,25;25.04.2027\n".repeat(rows));
    saveAsItIs("c.csv", "x,day\n1.250,3/4/2027\n");
    long day = LocalDate.of(2027, 4, 25).toEpochDay();
    for (String[] flags : new String[][] {{}, {"--type", "x=double"}}) {
      assertThat(table(flags).rows().stream().distinct())
          .containsExactly(
              "1.5|" + day, "1250.0|" + (day - 22), "2.25|" + day, "1.25|" + (day - 52));
    }
  }

  @Test
  void numbersInOneFileAndDatesInAnotherAreText() throws IOException {
    saveAsItIs("a.csv", "id,x\n1,1.5\n");
    saveAsItIs("b.csv", "id;x\n2;03.04.2027\n");
    assertThat(table().rows()).containsExactly("1|1.5", "2|03.04.2027");
    assertThat(notes).singleElement().asString().contains("no type holds both '03.04.2027'");
  }

  @Test
  void severalDelimitersGiveNoMoreNotesThanOne() throws IOException {
    saveAsItIs("a.csv", "x,day\nalice,25/4/2027\nbob,26/4/2027\n");
    saveAsItIs("b.csv", "x;day\n12;13.02.2027\ncarol;14.02.2027\n");
    assertThat(table().rows()).hasSize(4);
    assertThat(notes).singleElement().asString().contains("day first").doesNotContain("Likewise");
  }

  @Test
  void onlyFilesWithTheSameDelimiterShareAnOrderOfDayAndMonth() throws IOException {
    saveAsItIs("a.csv", "id;day\n1;13.02.2027\n");
    saveAsItIs("b.csv", "id,day\n2,3/4/2027\n");
    assertThatThrownBy(this::table).hasMessageContainingAll("b.csv", "--date-order");
    saveAsItIs("c.csv", "id,day\n3,25/4/2027\n");
    assertThat(table().rows()).contains("2|" + LocalDate.of(2027, 4, 3).toEpochDay());
  }

  @Test
  void adviceOnOneFileOfAFolderAllowsForTheOthers() throws IOException {
    saveAsItIs("a.csv", "name\nMüller\n");
    saveAsItIs("~$a.xlsx", "a lock");
    assertThat(table().rows()).containsExactly("Müller");
    Files.write(
        saveAsItIs("b.csv", ""), "name\nMüller\n".getBytes(Charset.forName("windows-1252")));
    assertThatThrownBy(this::table).hasMessageContaining("save those as UTF-8");
    saveAsItIs("README.md", "About these files");
    assertThatThrownBy(this::table).hasMessageContaining("leave it out with a pattern");
  }

  @Test
  void aHeaderWithAnEmptyNameIsNotTakenForATitle() throws IOException {
    saveAsItIs("a.csv", ",name\nalice,unknown\nbob,5\n");
    assertThat(table().rows()).containsExactly("alice|unknown", "bob|5");
    saveAsItIs("a.csv", "name,comment,\nalice,hi,x\nbob,5,y\n");
    assertThatThrownBy(this::table).hasMessageContaining("--header-row");
  }

  @Test
  void oneColumnMayHaveDecimalCommas() throws IOException {
    saveAsItIs("a.csv", "x\n1,5\n2\n");
    assertThat(table("--decimal", "comma").rows()).containsExactly("1.5", "2.0");
  }

  @Test
  void aCodePageIsTheOneOfWindows() throws IOException {
    Files.writeString(saveAsItIs("a.csv", ""), "name\n髙①～\n", Charset.forName("windows-31j"));
    assertThat(table("--encoding", "cp932").rows()).containsExactly("髙①～");
  }

  @Test
  void compressedTextThatIsCutShortIsRefused() throws IOException {
    for (String name : List.of("t.csv.gz", "t.csv.zst")) {
      Path file =
          save(
              name,
              IntStream.range(0, 900).mapToObj(String::valueOf).collect(joining("\n", "a\n", "")));
      Files.write(file, Arrays.copyOf(Files.readAllBytes(file), (int) Files.size(file) - 100));
      assertThatThrownBy(() -> read(file))
          .isInstanceOf(TableException.class)
          .hasMessageContaining(name);
    }
  }
}

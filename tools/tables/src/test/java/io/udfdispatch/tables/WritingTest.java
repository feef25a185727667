package io.udfdispatch.tables;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.TimeStampNanoTZVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListViewVector;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.dictionary.DictionaryProvider.MapDictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowFileReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class WritingTest {
  private static final String AWKWARD =
      """
      id,"it's ""*"" [x]",price,at,ok
      9223372036854775807,"a,""b""\t
      é",0.1,2024-03-31 01:30:00.5,true
      ,,,,false
      """;

  @TempDir Path folder;
  private final BufferAllocator allocator = new RootAllocator();

  @AfterEach
  void noMemoryIsLeft() {
    allocator.close();
  }

  private Path csv(String text) throws IOException {
    return Files.writeString(folder.resolve("source.csv"), text);
  }

  private Path out(Format format) {
    return folder.resolve("out" + format.extension());
  }

  private void write(Batches table, Path target) {
    try (Tables tables = new Tables(allocator, note -> {});
        Output output = tables.toFile(target);
        table) {
      output.write(table);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aTableComesBackAsItWasWritten(Format format) throws IOException {
    Path source = csv(AWKWARD);
    assertThat(Contents.of(Contents.copy(source, out(format)))).isEqualTo(Contents.of(source));
  }

  @ParameterizedTest
  @EnumSource
  void rowsKeepTheirOrder(Format format) throws IOException {
    List<String> rows = IntStream.range(0, 150_000).mapToObj(String::valueOf).toList();
    Path source = csv("a\n" + String.join("\n", rows));
    assertThat(Contents.of(Contents.copy(source, out(format))).rows()).isEqualTo(rows);
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "JSONL")
  void anEmptyTableKeepsItsColumns(Format format) throws IOException {
    assertThat(Contents.of(Contents.copy(csv("a,b\n"), out(format))))
        .isEqualTo(new Contents(List.of("a", "b"), List.of("Utf8", "Utf8"), List.of()));
  }

  @ParameterizedTest
  @EnumSource
  void progressGrowsAsATableIsRead(Format format) throws IOException {
    Path file = Contents.copy(csv("a\n" + "1\n".repeat(20_000)), out(format));
    List<Double> shares = new ArrayList<>();
    try (Tables tables = new Tables(allocator, note -> {});
        Batches table = tables.read(TableCase.options(file), 1000)) {
      while (table.next()) {
        shares.add(table.progress().orElseThrow());
      }
    }
    assertThat(shares).isSorted().first().matches(share -> share < 0.2);
    assertThat(shares).last().matches(share -> share > 0.99 && share <= 1);
  }

  @Test
  void namesThatComeTwiceAreKeptOrRefusedButNeverChanged() throws IOException {
    Path source = csv("a,A,a\n1,2,3\n");
    assertThat(Contents.copy(source, out(Format.CSV))).hasContent("a,A,a\n1,2,3\n");
    assertThatThrownBy(() -> Contents.copy(source, out(Format.PARQUET)))
        .hasMessageContaining("'A' is empty or comes twice");
  }

  @ParameterizedTest
  @EnumSource
  void aFailureMidwayIsRethrownAndChangesNothing(Format format) throws IOException {
    Path target = Files.writeString(out(format), "old");
    RuntimeException failure = new IllegalStateException("midway");
    Runnable fail =
        () -> {
          throw failure;
        };
    assertThatThrownBy(() -> write(words(List.of("x"), fail), target)).isSameAs(failure);
    assertThat(target).hasContent("old");
    assertThat(Contents.namesIn(folder)).containsExactly(target.getFileName().toString());
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "ARROW")
  void dictionariesMayChangeBetweenBatches(Format format) {
    write(words(List.of("x", "y"), () -> {}), out(format));
    assertThat(Contents.of(out(format)).rows()).containsExactly("x", "y");
  }

  @Test
  void anArrowFileRefusesAChangedDictionary() {
    assertThatThrownBy(() -> write(words(List.of("x", "y"), () -> {}), out(Format.ARROW)))
        .hasMessageContaining("Write .arrows");
  }

  @Test
  void arrowsOwnReaderReadsTheFile() throws IOException {
    write(words(List.of("x", "x"), () -> {}), out(Format.ARROW));
    try (var reader = new ArrowFileReader(Files.newByteChannel(out(Format.ARROW)), allocator)) {
      assertThat(reader.getRecordBlocks()).hasSize(2);
      assertThat(reader.loadNextBatch()).isTrue();
      assertThat(reader.lookup(7).getVector().getObject(0)).hasToString("x");
    }
  }

  @Test
  void nanosecondsAreNotCutOff() {
    TimeStampNanoTZVector times = new TimeStampNanoTZVector("at", allocator, "UTC");
    VectorSchemaRoot root = VectorSchemaRoot.of(times);
    Batches table =
        new Scripted(root, new MapDictionaryProvider(), List.of(() -> times.setSafe(0, 1)));
    assertThatThrownBy(() -> write(table, out(Format.PARQUET))).hasMessageContaining("nanoseconds");
  }

  @Test
  void aTypeThatCannotBeConvertedIsRefusedByName() {
    ListViewVector lists = ListViewVector.empty("lists", allocator);
    lists.addOrGetVector(FieldType.nullable(new ArrowType.Int(32, true)));
    Batches table =
        new Scripted(VectorSchemaRoot.of(lists), new MapDictionaryProvider(), List.of());
    assertThatThrownBy(() -> write(table, out(Format.JSONL)))
        .hasMessageContaining("'lists' has the type ListView");
  }

  @Test
  void aReplacedFileKeepsItsModeAndItsLinks() throws IOException {
    Path real = Files.writeString(folder.resolve("real.csv"), "old");
    Files.setPosixFilePermissions(real, PosixFilePermissions.fromString("rw-r-----"));
    Path link = Files.createSymbolicLink(folder.resolve("link.csv"), real);
    Contents.copy(csv("a\n1\n"), link);
    assertThat(link).isSymbolicLink();
    assertThat(real).hasContent("a\n1\n");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(real)))
        .isEqualTo("rw-r-----");
  }

  @Test
  void aPreviewShowsWhatFitsAndCountsTheRest() throws IOException {
    List<String> lines = new ArrayList<>();
    try (Tables tables = new Tables(allocator, note -> {});
        Batches table =
            tables.read(
                TableCase.options(csv("count,word,far\n" + "1,a\u001bb,x\n".repeat(25))), 10)) {
      tables.toPreview(lines::add, 12).write(table);
    }
    assertThat(lines)
        .hasSize(23)
        .startsWith("count  word", "─────  ────", "    1  a b")
        .endsWith("Not shown: 5 more rows, and the columns far. Use --output to get all.");
  }

  @Test
  void aPreviewAlignsWideCharacters() throws IOException {
    List<String> lines = new ArrayList<>();
    try (Tables tables = new Tables(allocator, note -> {});
        Batches table = tables.read(TableCase.options(csv("a,b\n漢字,1\nx,2\n")), 10)) {
      tables.toPreview(lines::add, 80).write(table);
    }
    assertThat(lines).containsExactly("a     b", "────  ─", "漢字  1", "x     2");
  }

  /** A batch for each word, whose one row refers to a dictionary of just that word. */
  private Batches words(List<String> words, Runnable last) {
    DictionaryEncoding encoding = new DictionaryEncoding(7, false, new ArrowType.Int(32, true));
    VarCharVector values = new VarCharVector("values", allocator);
    IntVector indices =
        new IntVector("word", new FieldType(true, encoding.getIndexType(), encoding), allocator);
    List<Runnable> steps = new ArrayList<>();
    for (String word : words) {
      steps.add(
          () -> {
            values.allocateNew();
            values.setSafe(0, word.getBytes(UTF_8));
            values.setValueCount(1);
            indices.allocateNew();
            indices.setSafe(0, 0);
          });
    }
    return new Scripted(
        VectorSchemaRoot.of(indices),
        new MapDictionaryProvider(new Dictionary(values, encoding)),
        steps) {
      @Override
      public boolean next() {
        if (super.next()) {
          return true;
        }
        last.run();
        return false;
      }
    };
  }

  /** Each step fills a batch of one row. */
  private static class Scripted implements Batches {
    private final VectorSchemaRoot root;
    private final MapDictionaryProvider dictionaries;
    private final Iterator<Runnable> steps;

    Scripted(VectorSchemaRoot root, MapDictionaryProvider dictionaries, List<Runnable> steps) {
      this.root = root;
      this.dictionaries = dictionaries;
      this.steps = steps.iterator();
    }

    @Override
    public VectorSchemaRoot root() {
      return root;
    }

    @Override
    public DictionaryProvider dictionaries() {
      return dictionaries;
    }

    @Override
    public boolean next() {
      if (!steps.hasNext()) {
        return false;
      }
      steps.next().run();
      root.setRowCount(1);
      return true;
    }

    @Override
    public void close() {
      root.close();
      dictionaries.close();
    }
  }
}

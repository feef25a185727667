package io.udfdispatch.tables;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.io.NumberOutput;
import io.udfdispatch.support.text.Text;
import io.udfdispatch.tables.input.TableInput;
import io.udfdispatch.tables.output.FileOutput;
import io.udfdispatch.tables.output.Output;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.IntVector;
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
import org.junit.jupiter.params.provider.ValueSource;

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
    return folder.resolve("out" + "." + Text.word(format));
  }

  private void write(Batches table, Path target) {
    try (Output output = new FileOutput(target, allocator);
        table) {
      output.write(table, true);
      output.publish();
    }
  }

  @ParameterizedTest
  @EnumSource
  void aTableComesBackAsItWasWritten(Format format) throws IOException {
    // JSON has no times, and its strings are left as they are.
    boolean isJson = format.isText() && !format.isDelimited();
    Path source = csv(isJson ? AWKWARD.replace("2024-03-31", "at") : AWKWARD);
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
  @EnumSource(
      mode = EnumSource.Mode.EXCLUDE,
      names = {"JSONL", "JSON"})
  void anEmptyTableKeepsItsColumns(Format format) throws IOException {
    assertThat(Contents.of(Contents.copy(csv("a,b\n"), out(format))))
        .isEqualTo(new Contents(List.of("a", "b"), List.of("Utf8", "Utf8"), List.of()));
  }

  @ParameterizedTest
  @EnumSource
  void progressGrowsAsATableIsRead(Format format) throws IOException {
    Path file = Contents.copy(csv("a\n" + "1\n".repeat(20_000)), out(format));
    List<Double> shares = new ArrayList<>();
    try (TableInput table =
        TableInput.open(TableCase.options(file), 1000, 0, allocator, note -> {})) {
      while (table.next()) {
        shares.add(table.progress());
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
        .hasMessageContaining("'a' comes twice");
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
  @EnumSource
  void dictionariesMayChangeBetweenBatches(Format format) {
    write(words(List.of("x", "y"), () -> {}), out(format));
    assertThat(Contents.of(out(format)).rows()).containsExactly("x", "y");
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

  @ParameterizedTest
  @ValueSource(
      strings = {"t.csv.gz", "t.tsv.zst", "T.JSONL.GZ", "t.json.zstd", "t.ndjson", "t.feather"})
  void otherExtensionsAndCompressedTextComeBack(String name) throws IOException {
    Path source = csv("a,b\n" + "1,é\n".repeat(5000));
    Path file = Contents.copy(source, folder.resolve(name));
    assertThat(Contents.of(file)).isEqualTo(Contents.of(source));
    assertThat(Files.size(file) < 2000).isEqualTo(Compression.of(name) != Compression.NONE);
  }

  @Test
  void jsonIsOneArray() throws IOException {
    assertThat(Contents.copy(csv("a\n1\n2\n"), out(Format.JSON)))
        .hasContent("[\n{\"a\":1},\n{\"a\":2}\n]\n");
    assertThat(Contents.copy(csv("a\n"), out(Format.JSON))).hasContent("[\n]\n");
  }

  @Test
  void csvKeepsEmptyStringsApartFromNullsAndChangesNoValue() throws IOException {
    String text = "id,note\n1,=SUM(A1)\n2,\"\"\n3,\n4,007\n5, x \n";
    assertThat(Contents.of(csv(text)).rows())
        .containsExactly("1|=SUM(A1)", "2|", "3|null", "4|007", "5| x ");
    assertThat(Contents.copy(csv(text), out(Format.CSV))).hasContent(text);
  }

  @Test
  void everyDoubleIsWrittenWithTheDigitsThatGiveItBack() throws IOException {
    Random random = new Random(1);
    String text =
        DoubleStream.generate(
                () ->
                    random.nextBoolean()
                        ? Double.longBitsToDouble(random.nextLong())
                        : random.nextInt() / Math.pow(10, random.nextInt(12)))
            .filter(Double::isFinite)
            .limit(20_000)
            .mapToObj(value -> NumberOutput.toString(value, true))
            .collect(Collectors.joining("\n", "a\n", "\n"));
    Contents written = Contents.of(Contents.copy(csv(text), out(Format.CSV)));
    assertThat(written.types()).containsExactly("FloatingPoint(DOUBLE)");
    assertThat(written.rows())
        .map(Double::valueOf)
        .isEqualTo(text.lines().skip(1).map(Double::valueOf).toList());
  }

  @Test
  void aTypeThatCannotBeConvertedIsRefusedByName() {
    ListViewVector lists = ListViewVector.empty("lists", allocator);
    lists.addOrGetVector(FieldType.nullable(new ArrowType.Int(32, true)));
    Batches table =
        new Scripted(
            VectorSchemaRoot.of(lists), new MapDictionaryProvider(), List.of(lists::allocateNew));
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

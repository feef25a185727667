package io.udfdispatch.validation;

import static io.udfdispatch.validation.Handmade.of;
import static io.udfdispatch.validation.Types.DENSE;
import static io.udfdispatch.validation.Types.INT;
import static io.udfdispatch.validation.Types.LIST;
import static io.udfdispatch.validation.Types.LIST_VIEW;
import static io.udfdispatch.validation.Types.MAP;
import static io.udfdispatch.validation.Types.NULL;
import static io.udfdispatch.validation.Types.PAIRS;
import static io.udfdispatch.validation.Types.RUNS;
import static io.udfdispatch.validation.Types.SPARSE;
import static io.udfdispatch.validation.Types.STRUCT;
import static io.udfdispatch.validation.Types.TEXT;
import static io.udfdispatch.validation.Types.TEXT_VIEW;
import static io.udfdispatch.validation.Validators.declaring;
import static io.udfdispatch.validation.Validators.refuses;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class BatchTest {
  private static final int ABCD = 0x64636261;
  private static final int[] SIXTEEN = "abcdefghijklmnop".chars().toArray();

  @ParameterizedTest
  @MethodSource("io.udfdispatch.validation.Types#all")
  void whatArrowJavaWritesIsAccepted(Field field) throws IOException {
    OutputValidator validator = declaring(field);
    for (int rows : new int[] {0, 1, 9, 200}) {
      ByteBuffer batch = ArrowJava.batch(field, rows);
      assertThatNoException().as("%s rows", rows).isThrownBy(() -> validator.check(batch));
    }
  }

  static Stream<Arguments> wrongShapes() {
    return Stream.of(
        arguments(INT, new Handmade(1), "\"int\" has no place"),
        arguments(INT, of(1), "\"int\" has too few buffers"),
        arguments(INT, of(1).ints(1).bytes(), "more fields or buffers"),
        arguments(INT, of(1).ints(1).node(1, 0), "more fields or buffers"),
        arguments(INT, of(1).ints(1).viewBuffers(0), "more fields or buffers"),
        arguments(INT, of(-1).bytes(), "claims -1 rows"),
        arguments(INT, of(3).ints(1, 2), "8 bytes, where its 3 values need 12"),
        arguments(INT, new Handmade(2).column(1).ints(1), "1 values in a batch of 2 rows"),
        arguments(INT, of(1).claim(8, 4), "4 bytes at 8, in a body of 0"),
        arguments(INT, of(1).claim(Long.MAX_VALUE, Long.MAX_VALUE), "in a body of 0"),
        arguments(INT, of(1).claim(2, 4).ints(1, 2), "not aligned"),
        arguments(TEXT, of(1).ints(0, 8).claim(0, 8), "overlaps"),
        arguments(INT, new Handmade(1).node(1, 2), "null count of 2 in 1"),
        arguments(INT, new Handmade(1).node(1, 1).bytes().ints(1), "null count of 1, but 0"),
        arguments(STRUCT, of(2).column(1).ints(1), "\"struct.int\" has 1 values"),
        arguments(PAIRS, of(2).column(3).ints(1, 2, 3), "its parent needs 4"));
  }

  static Stream<Arguments> wrongContents() {
    return Stream.of(
        arguments(TEXT, of(1).ints(0, 2).bytes('a'), "offset of 2, outside 0 to 1, at index 1"),
        arguments(TEXT, of(1).ints(-1, 0).bytes(), "offset of -1"),
        arguments(TEXT, of(2).ints(0, 1, 0).bytes('a'), "offset of 0, outside 1 to 1"),
        arguments(LIST, of(1).ints(0, 2).column(1).ints(1), "\"list\" has an offset of 2"),
        arguments(LIST_VIEW, of(1).ints(1).ints(1).column(1).ints(1), "1 values from 1"),
        arguments(TEXT_VIEW, of(1).ints(0, 0, 0, 0), "no count of its buffers"),
        arguments(TEXT_VIEW, of(1).viewBuffers(1L << 40), "1099511627776 data buffers"),
        arguments(TEXT_VIEW, view(-1, 0, 0, 0).bytes(), "negative length"),
        arguments(TEXT_VIEW, view(13, ABCD, 1, 0).bytes(SIXTEEN), "leads outside"),
        arguments(TEXT_VIEW, view(13, ABCD, 0, 4).bytes(SIXTEEN), "leads outside"),
        arguments(SPARSE, bare(1).bytes(99).column(1).ints(1), "unknown type id 99"),
        arguments(SPARSE, bare(1).bytes(0).column(0).bytes(), "its parent needs 1"),
        arguments(DENSE, bare(1).bytes(0).ints(1).column(1).ints(1), "offset of 1, in a child"),
        arguments(RUNS, bare(3).column(2).ints(3, 3).node(2, 2), "ends at 3, after one at 3"),
        arguments(RUNS, bare(3).column(1).ints(2).node(1, 1), "runs for only 2"),
        arguments(RUNS, bare(3).column(2).ints(1, 3).node(1, 1), "\"runs.null\" has 1 values"));
  }

  static Stream<Arguments> wrongValues() {
    return Stream.of(
        arguments(INT, new Handmade(2).node(2, 0).bytes(1).ints(1, 2), "null count of 0, but 1"),
        arguments(TEXT, of(2).ints(0, 1, 2).bytes(0xC3, 0xA9), "not UTF-8, at index 0"),
        arguments(TEXT_VIEW, view(1, 0xFF, 0, 0).bytes(), "not UTF-8"),
        arguments(TEXT_VIEW, view(13, ABCD, 0, 1).bytes(SIXTEEN), "prefix"),
        arguments(TEXT_VIEW, view(13, ABCD, 0, 0).ints(ABCD, -1, 0, 0), "not UTF-8"),
        arguments(
            flat(new ArrowType.Decimal(2, 0, 32)), of(2).ints(-99, -100), "precision, at index 1"),
        arguments(
            flat(new ArrowType.Decimal(2, 0, 128)), of(1).ints(0, 0, 0, 1 << 31), "precision"),
        arguments(flat(new ArrowType.Time(TimeUnit.SECOND, 32)), of(1).ints(86_400), "time of day"),
        arguments(flat(new ArrowType.Date(DateUnit.MILLISECOND)), of(1).ints(1, 0), "whole day"),
        arguments(
            MAP,
            of(1).ints(0, 1).column(1).node(1, 1).bytes(0).ints(0).column(1).ints(0, 0).bytes(),
            "a map with a null key"));
  }

  /** Arrow's format allows these, or pyarrow writes them. */
  static Stream<Arguments> riskyForSomeReaders() {
    return Stream.of(
        arguments(INT, of(1).ints(1).compressed(), "has compression"),
        arguments(NULL, new Handmade(1 << 30).node(1 << 30, 0), "claims 1073741824 rows"),
        arguments(
            Types.field("list", new ArrowType.List(), Types.field("s", new ArrowType.Struct())),
            of(1).ints(0, 1 << 30).column(1 << 30),
            "\"list.s\" has 1073741824 values"),
        arguments(LIST, of(0).ints(1).column(0).bytes(), "an offset of 1, outside 0 to 0"));
  }

  private static Field flat(ArrowType type) {
    return Types.field("flat", type);
  }

  /** Its codec changes nothing. */
  private static Batch readCheaply(Field field, ByteBuffer message) {
    List<ParsedField> fields = SchemaReader.read(Message.read(Types.schema(field)));
    StreamReader reader = new StreamReader(fields, Direction.OUTPUT, Set.of());
    return reader.readBody(reader.next(message), (codec, bytes) -> bytes);
  }

  private static Handmade view(int... words) {
    return of(1).viewBuffers(1).ints(words);
  }

  private static Handmade bare(int rows) {
    return new Handmade(rows).node(rows, 0);
  }

  @ParameterizedTest(name = "{2}")
  @MethodSource({"wrongShapes", "wrongContents"})
  void aFaultInTheLayoutIsNamedAtTheCheapLevel(Field field, Handmade batch, String words) {
    refuses(() -> readCheaply(field, batch.batch()), words);
    refuses(declaring(field), batch.batch(), words);
  }

  @ParameterizedTest(name = "{2}")
  @MethodSource("wrongValues")
  void aFaultInAValueIsNamedOnlyAtTheFullLevel(Field field, Handmade batch, String words) {
    Batch read = readCheaply(field, batch.batch());

    refuses(() -> ValueRules.check(read), words);
    refuses(declaring(field), batch.batch(), words);
  }

  @ParameterizedTest(name = "{2}")
  @MethodSource("riskyForSomeReaders")
  void onlyTheSandboxRefusesWhatSomeReadersCannotTake(Field field, Handmade batch, String words) {
    ValueRules.check(readCheaply(field, batch.batch()));

    refuses(declaring(field), batch.batch(), words);
  }

  @Test
  void version4IsRefusedWhereReadersDisagreeOnABitmap() {
    Handmade runs = bare(1).column(1).ints(1).node(1, 1);
    Handmade union = bare(1).bytes(0).ints(0).column(1).ints(1);

    declaring(RUNS).check(runs.batch());
    declaring(DENSE).check(union.batch());
    declaring(INT, NULL).check(of(1).ints(1).node(1, 1).batchInVersion4());
    refuses(declaring(RUNS), runs.batchInVersion4(), "in metadata version 4");
    refuses(declaring(DENSE), union.batchInVersion4(), "in metadata version 4");
    refuses(() -> readCheaply(DENSE, union.batchInVersion4()), "in metadata version 4");
  }

  @Test
  void compressionThatOnlyAKeyAnnouncesIsRefused() {
    Handmade batch = of(1).ints(1);

    declaring(INT).check(batch.batchInVersion4("other"));
    refuses(declaring(INT), batch.batchInVersion4("ARROW:experimental_compression"), "Arrow 0.17");
  }

  @Test
  void whatLiesUnderANullDoesNotCount() {
    Handmade text = new Handmade(1).node(1, 1).bytes(0).ints(0, 1).bytes(0xFF);
    Handmade views = new Handmade(1).viewBuffers(0).node(1, 1).bytes(0).ints(99, 99, 99, 99);
    Handmade decimal = new Handmade(1).node(1, 1).bytes(0).ints(100, 0, 0, 0);

    assertThatNoException()
        .isThrownBy(() -> declaring(flat(new ArrowType.Decimal(2, 0, 128))).check(decimal.batch()));
    assertThatNoException().isThrownBy(() -> declaring(TEXT).check(text.batch()));
    assertThatNoException().isThrownBy(() -> declaring(TEXT_VIEW).check(views.batch()));
  }

  @Test
  void rowsWithoutColumnsAreAccepted() {
    assertThatNoException().isThrownBy(() -> declaring().check(new Handmade(1 << 20).batch()));
  }
}

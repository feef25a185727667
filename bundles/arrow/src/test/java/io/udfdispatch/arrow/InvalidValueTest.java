package io.udfdispatch.arrow;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.MapVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.Types.MinorType;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class InvalidValueTest extends Wire {
  private static final String LONG_TEXT = "61".repeat(20);

  @ParameterizedTest
  @EnumSource
  void everyLayoutWithOrdinaryValuesPasses(Samples sample) {
    assertThatCode(() -> check(batch(sample).getVector(0))).doesNotThrowAnyException();
    assertThatCode(() -> check(own(sample.field().createVector(allocator))))
        .doesNotThrowAnyException();
  }

  @ParameterizedTest
  @EnumSource(names = {"VARCHAR", "LARGEVARCHAR", "VIEWVARCHAR"})
  void textIsRefusedIfCutOverlongOrASurrogate(MinorType type) {
    check(text(type, "", "c3a9", "f09f9880", LONG_TEXT + "c3a9", ""));
    for (String bad : List.of("61c3", "c080", "eda080", "ff", LONG_TEXT + "c3")) {
      assertRefused(text(type, "61", bad), "field \"c\" has text that is not UTF-8");
    }
    assertRefused(text(type, "c3", "a9"), "not UTF-8");
  }

  @Test
  void bytesUnderANullAndInBinaryAreNotText() {
    FieldVector hidden = text(MinorType.VARCHAR, "61", "ff", "62");
    hidden.getValidityBuffer().setByte(0, 0b101);

    assertThatCode(() -> check(hidden)).doesNotThrowAnyException();
    assertThatCode(() -> check(text(MinorType.VARBINARY, "ff"))).doesNotThrowAnyException();
  }

  @Test
  void nestedTextIsNamedByItsPath() {
    FieldVector struct = batch(Samples.STRUCTS).getVector(0);
    struct.getChildrenFromFields().get(0).getDataBuffer().setByte(0, 0xFF);

    assertRefused(struct, "\"structs.text\"");
  }

  @Test
  void aDictionaryIsCheckedAgainWhenItChanges() {
    BatchEncoder encoder = BatchEncoder.forInput(ENCODED);
    BatchDecoder decoder = checkingDecoder();
    send(encoder, decoder, encoded(1, text(MinorType.VARCHAR, "61"), 0));

    assertThatThrownBy(() -> send(encoder, decoder, encoded(1, text(MinorType.VARCHAR, "c3"), 0)))
        .hasMessageContaining("\"e\" has text");
  }

  @ParameterizedTest
  @CsvSource({"4, 128", "18, 128", "19, 128", "38, 128", "4, 256", "76, 256"})
  void aDecimalMayHaveAsManyDigitsAsItsPrecision(int precision, int bits) {
    ArrowType type = new ArrowType.Decimal(precision, 2, bits);
    BigInteger limit = BigInteger.TEN.pow(precision);
    BigInteger most = limit.subtract(BigInteger.ONE);

    Stream.of(most, most.negate()).forEach(value -> check(number(type, value)));
    Stream.of(limit, limit.negate())
        .forEach(value -> assertRefused(number(type, value), "more digits"));
  }

  @ParameterizedTest
  @CsvSource({
    "TIMESEC, 86399, 86400, time of day",
    "TIMEMILLI, 0, -1, time of day",
    "TIMEMICRO, 86399999999, 86400000000, time of day",
    "TIMENANO, 86399999999999, 86400000000000, time of day",
    "DATEMILLI, -86400000, 86400001, whole day"
  })
  void aTimeLiesWithinADayAndADateIsAWholeOne(
      MinorType type, BigInteger good, BigInteger bad, String problem) {
    check(number(type.getType(), good));

    assertRefused(number(type.getType(), bad), problem);
  }

  @Test
  void aMapMayNotHaveANullKey() {
    ArrowType text = MinorType.VARCHAR.getType();
    List<Field> parts = List.of(Field.notNullable("key", text), Field.nullable("value", text));
    Field entries = new Field("entries", FieldType.notNullable(new ArrowType.Struct()), parts);
    Field field = new Field("m", FieldType.nullable(new ArrowType.Map(false)), List.of(entries));
    MapVector map = own((MapVector) field.createVector(allocator));
    StructVector entry = (StructVector) map.getDataVector();
    map.startNewValue(0);
    entry.setIndexDefined(0);
    map.endValue(0, 1);
    map.setValueCount(1);
    assertRefused(map, "\"m\" has a map with a null key");

    ((VarCharVector) entry.getChild("key")).setSafe(0, new byte[] {'k'});
    check(map);
  }

  private void check(FieldVector vector) {
    send(BatchEncoder.forInput(ENCODED), checkingDecoder(), vector);
  }

  private BatchDecoder checkingDecoder() {
    return own(BatchDecoder.forInput(null, ENCODED, allocator).checkingValues());
  }

  private void send(BatchEncoder encoder, BatchDecoder decoder, FieldVector vector) {
    for (ByteBuffer message : encode(encoder, VectorSchemaRoot.of(vector))) {
      decoder.decode(message).ifPresent(VectorSchemaRoot::close);
    }
  }

  private void assertRefused(FieldVector vector, String words) {
    assertThatThrownBy(() -> check(vector))
        .isInstanceOf(ArrowDataException.InvalidValue.class)
        .hasMessageContaining(words);
  }

  private FieldVector text(MinorType type, String... hexValues) {
    FieldVector vector = own(Field.nullable("c", type.getType()).createVector(allocator));
    vector.allocateNew();
    for (int row = 0; row < hexValues.length; row++) {
      ((VariableWidthFieldVector) vector).setSafe(row, HexFormat.of().parseHex(hexValues[row]));
    }
    vector.setValueCount(hexValues.length);
    return vector;
  }

  /** Writes the bytes itself, since some setters would refuse the value. */
  private FieldVector number(ArrowType type, BigInteger value) {
    var vector = own((BaseFixedWidthVector) Field.nullable("c", type).createVector(allocator));
    vector.setIndexDefined(0);
    for (int i = 0; i < vector.getTypeWidth(); i++) {
      vector.getDataBuffer().setByte(i, value.shiftRight(i * Byte.SIZE).byteValue());
    }
    vector.setValueCount(1);
    return vector;
  }
}

package io.udfdispatch.validation;

import static io.udfdispatch.validation.Handmade.of;
import static io.udfdispatch.validation.Types.INT;
import static io.udfdispatch.validation.Types.LIST;
import static io.udfdispatch.validation.Types.STRUCT;
import static io.udfdispatch.validation.Types.TEXT;
import static io.udfdispatch.validation.Types.encoded;
import static io.udfdispatch.validation.Types.field;
import static io.udfdispatch.validation.Types.schema;
import static io.udfdispatch.validation.Validators.DICTIONARIES;
import static io.udfdispatch.validation.Validators.INFERENCE;
import static io.udfdispatch.validation.Validators.agreeing;
import static io.udfdispatch.validation.Validators.declaring;
import static io.udfdispatch.validation.Validators.expectingASchema;
import static io.udfdispatch.validation.Validators.refuses;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import com.google.flatbuffers.FlatBufferBuilder;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.arrow.flatbuf.KeyValue;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.Schema;
import org.apache.arrow.flatbuf.Type;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.junit.jupiter.api.Test;

/** Schemas, dictionaries, and the order of messages. */
class StreamTest {
  private static final ByteBuffer ONE_INT = of(1).ints(7).batch();

  private static OutputValidator after(ByteBuffer... messages) {
    OutputValidator validator = expectingASchema();
    Arrays.stream(messages).forEach(validator::check);
    return validator;
  }

  @Test
  void aBatchWithoutAKnownSchemaIsRefused() {
    refuses(
        new OutputValidator(Optional.empty(), Map.of(INFERENCE, "true"), Optional.empty()),
        ONE_INT,
        "no output schema is known");
  }

  @Test
  void aSchemaIsDueFirstOnlyIfThatWasOfferedAndAccepted() {
    OutputValidator unoffered =
        new OutputValidator(
            Optional.of(schema(INT)), Map.of(), Optional.of(UTF_8.encode(INFERENCE)));

    refuses(unoffered, schema(INT), "none is due");
    refuses(agreeing(INFERENCE, Optional.empty()), ONE_INT, "a schema is due");
    refuses(after(schema(INT), ONE_INT), schema(TEXT), "none is due");
  }

  @Test
  void aSchemaThatIsSentMustHaveTheDeclaredLayout() {
    Optional<ByteBuffer> declared = Optional.of(schema(LIST));

    refuses(
        agreeing(DICTIONARIES, declared),
        schema(field("list", new ArrowType.List(), TEXT)),
        "\"list.text\" has another type than was declared");
    refuses(agreeing(DICTIONARIES, declared), schema(LIST, INT), "2 fields, where 1");
    assertThatNoException()
        .isThrownBy(() -> agreeing(DICTIONARIES, declared).check(schema(encoded(LIST, 1, true))));
  }

  @Test
  void dictionariesMustBeAgreedAndDeclared() {
    refuses(agreeing(INFERENCE, Optional.empty()), schema(encoded(INT, 1, true)), "not agreed");
    refuses(declaring(INT), of(1).ints(7).dictionary(1, false), "dictionary 1 is not in");
    refuses(after(), schema(encoded(INT, 1, true), encoded(TEXT, 1, true)), "another type");
  }

  @Test
  void indexesFollowDeltasAndReplacements() {
    ByteBuffer second = of(1).bytes(1).batch();
    ByteBuffer schema = schema(encoded(INT, 5, true));
    ByteBuffer whole = of(1).ints(7).dictionary(5, false);
    ByteBuffer delta = of(1).ints(8).dictionary(5, true);
    ByteBuffer allNull = new Handmade(1).node(1, 1).bytes(0).bytes(99).batch();

    refuses(after(schema, allNull), second, "index 1, into a dictionary of 0");
    refuses(after(schema, whole, delta, second, whole), second, "into a dictionary of 1");
    refuses(after(schema, whole), of(1).bytes(200).batch(), "index -56");
    refuses(after(schema(encoded(INT, 5, false))), of(1).bytes(200).batch(), "index 200,");
  }

  @Test
  void aDictionaryMayNotShrinkUnderAnotherThatRefersToIt() {
    Field outer = encoded(field("outer", new ArrowType.Struct(), encoded(INT, 2, true)), 1, true);
    ByteBuffer batch = of(1).bytes(0).batch();
    OutputValidator validator =
        after(
            schema(outer),
            of(2).ints(7, 8).dictionary(2, false),
            of(1).column(1).bytes(1).dictionary(1, false),
            batch,
            of(1).ints(7).dictionary(2, false));

    refuses(validator, batch, "\"outer.int\" has the index 1, into a dictionary of 1");
  }

  @Test
  void onlyTheSandboxNeedsAnInnerDictionaryToComeFirst() {
    Field outer = encoded(field("outer", new ArrowType.Struct(), encoded(INT, 2, true)), 1, true);
    ByteBuffer outerValues = of(1).column(1).bytes(0).dictionary(1, false);
    StreamReader reader =
        new StreamReader(List.of(), Direction.INPUT, Set.of(Addition.DICTIONARIES));
    reader.next(schema(outer));

    for (ByteBuffer message :
        List.of(outerValues, of(1).ints(7).dictionary(2, false), of(1).bytes(0).batch())) {
      assertThat(reader.readBody(reader.next(message), null).rows()).isOne();
    }
    refuses(after(schema(outer)), outerValues, "index 0, into a dictionary of 0");
  }

  /** Go's FlatBuffers writer can state the size of another table that has the same vtable. */
  @Test
  void onlyTheSandboxGoesByTheStatedSizeOfATable() {
    ByteBuffer message = schema(INT).order(LITTLE_ENDIAN);
    int root = 8 + message.getInt(8);
    int vtable = root - message.getInt(root);
    message.putShort(vtable + Short.BYTES, (short) 4);

    assertThat(SchemaReader.read(Message.read(message))).hasSize(1);
    refuses(after(), message, "a value outside its table");
  }

  @Test
  void onlyTheSandboxNeedsAValueInEachMetadataEntry() {
    FlatBufferBuilder builder = new FlatBufferBuilder();
    int[] entries = {KeyValue.createKeyValue(builder, builder.createString("key"), 0)};
    int schema =
        Schema.createSchema(builder, (short) 0, 0, builder.createVectorOfTables(entries), 0);
    ByteBuffer message = Handmade.message(builder, MessageHeader.Schema, schema, new byte[0]);

    assertThat(SchemaReader.read(Message.read(message))).isEmpty();
    refuses(after(), message, "without a key or a value");
  }

  @Test
  void onlyTheSandboxLimitsTheNumberOfFields() {
    ByteBuffer wide = schema(Collections.nCopies(100_001, INT).toArray(Field[]::new));

    assertThat(SchemaReader.read(Message.read(wide))).hasSize(100_001);
    refuses(after(), wide, "more than 100000 fields");
  }

  @Test
  void anImpossibleTypeIsNamed() {
    refuses(after(), schema(field("f", new ArrowType.Int(7, true))), "integers of 7 bits");
    refuses(after(), schema(field("f", new ArrowType.Decimal(39, 0, 128))), "decimal128(39, 0)");
    refuses(after(), schema(field("f", new ArrowType.FixedSizeBinary(-1))), "negative size");
    refuses(after(), schema(field("f", new ArrowType.Map(false), STRUCT)), "key and value");
    refuses(after(), schema(field("f", new ArrowType.RunEndEncoded(), TEXT, INT)), "run ends");
    refuses(after(), schema(field("a\nb", new ArrowType.List())), "\"a?b\" has 0 children");
  }

  @Test
  void aSchemaCannotBeDeepOrExplodeThroughSharedParts() {
    assertThatNoException().isThrownBy(() -> after(structs(64, 1)));
    refuses(after(), structs(100_000, 1), "more than 64 levels");
    refuses(after(), structs(60, 2), "used far too often");
  }

  /** Each level lists the next as so many children. */
  private static ByteBuffer structs(int depth, int times) {
    FlatBufferBuilder builder = new FlatBufferBuilder();
    builder.startTable(0);
    int type = builder.endTable();
    int[] level = {};
    for (int i = 0; i < depth; i++) {
      int children = builder.createVectorOfTables(level);
      level = new int[times];
      Arrays.fill(
          level,
          org.apache.arrow.flatbuf.Field.createField(
              builder, 0, true, Type.Struct_, type, 0, children, 0));
    }
    int schema = Schema.createSchema(builder, (short) 0, builder.createVectorOfTables(level), 0, 0);
    return Handmade.message(builder, MessageHeader.Schema, schema, new byte[0]);
  }
}

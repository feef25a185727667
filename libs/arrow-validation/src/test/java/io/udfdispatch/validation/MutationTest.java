package io.udfdispatch.validation;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import io.udfdispatch.fixtures.Fuzz;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.Supplier;
import org.apache.arrow.vector.types.pojo.Field;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.ThrowingConsumer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Any bytes are refused by name, or Arrow Java can read them. {@code -Dseed=N} gives others. */
class MutationTest {
  private static final int ROUNDS = 1_000;

  private final Fuzz fuzz = new Fuzz(InvalidArrowException.class, 4 << 20);

  @ParameterizedTest
  @MethodSource("io.udfdispatch.validation.Types#all")
  void aMutatedBatch(Field field) throws IOException {
    OutputValidator validator = Validators.declaring(field);
    mutate(ArrowJava.batch(field, 5), () -> validator, bytes -> ArrowJava.read(field, bytes));
  }

  @ParameterizedTest
  @MethodSource("io.udfdispatch.validation.Types#all")
  void aMutatedSchema(Field field) {
    mutate(
        Types.schema(field, Types.encoded(field, 1, true)),
        Validators::expectingASchema,
        ArrowJava::readSchema);
  }

  @Test
  void aMutatedDictionary() {
    Supplier<OutputValidator> validators =
        () -> {
          OutputValidator validator = Validators.expectingASchema();
          validator.check(Types.schema(Types.encoded(Types.TEXT, 1, true)));
          return validator;
        };
    mutate(
        Handmade.of(2).ints(0, 1, 3).bytes('a', 0xC3, 0xA9).dictionary(1, true),
        validators,
        bytes -> ArrowJava.readDictionary(Types.TEXT, bytes));
  }

  @Test
  void noise() {
    int refused =
        fuzz.refusals(
            ROUNDS,
            random -> {
              // Behind a true prefix, it gets as far as the metadata.
              byte[] noise = Fuzz.noise(random);
              ByteBuffer message = ByteBuffer.allocate(8 + noise.length).order(LITTLE_ENDIAN);
              message.putInt(-1).putInt(noise.length).put(noise);
              return () -> Validators.expectingASchema().check(ByteBuffer.wrap(message.array()));
            });

    assertThat(refused).isEqualTo(ROUNDS);
  }

  private void mutate(
      ByteBuffer valid, Supplier<OutputValidator> validators, ThrowingConsumer<byte[]> reader) {
    int refused =
        fuzz.refusals(
            ROUNDS,
            random -> {
              byte[] bytes = Fuzz.mutate(valid.array(), random);
              return () -> {
                validators.get().check(ByteBuffer.wrap(bytes));
                assertThatNoException().isThrownBy(() -> reader.accept(bytes));
              };
            });

    assertThat(refused).isStrictlyBetween(0, ROUNDS);
  }
}

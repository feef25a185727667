package io.udfdispatch.validation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Optional;
import org.apache.arrow.vector.types.pojo.Field;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** A validator for each outcome of a handshake. */
final class Validators {
  static final String INFERENCE = "udfdispatch.infer-output-schema";
  static final String DICTIONARIES = "udfdispatch.dictionaries";

  private Validators() {}

  static OutputValidator declaring(Field... fields) {
    return new OutputValidator(Optional.of(Types.schema(fields)), Map.of(), Optional.empty());
  }

  static OutputValidator agreeing(String addition, Optional<ByteBuffer> declared) {
    return new OutputValidator(
        declared, Map.of(addition, "true"), Optional.of(UTF_8.encode(addition)));
  }

  static OutputValidator expectingASchema() {
    return agreeing(DICTIONARIES, Optional.empty());
  }

  static void refuses(OutputValidator validator, ByteBuffer message, String words) {
    refuses(() -> validator.check(message), words);
  }

  static void refuses(ThrowingCallable reading, String words) {
    assertThatThrownBy(reading)
        .isInstanceOf(InvalidArrowException.class)
        .hasMessageContaining(words);
  }
}

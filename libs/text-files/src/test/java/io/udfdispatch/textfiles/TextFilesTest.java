package io.udfdispatch.textfiles;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TextFilesTest {
  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void aByteOrderMarkNamesTheEncodingAndIsNoPartOfTheText(String encoding) throws IOException {
    assertThat(TextFiles.decode("\uFEFFcafé\n".getBytes(encoding))).isEqualTo("café\n");
    assertThat(TextFiles.decode("\uFEFF".getBytes(encoding))).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "a", "é", "café 漢"})
  void textWithoutAMarkIsUtf8(String text) throws IOException {
    assertThat(TextFiles.decode(text.getBytes(UTF_8))).isEqualTo(text);
  }

  @Test
  void anotherEncodingIsRefused() {
    assertThatThrownBy(() -> TextFiles.decode("café".getBytes(ISO_8859_1)))
        .isInstanceOf(CharacterCodingException.class);
  }
}

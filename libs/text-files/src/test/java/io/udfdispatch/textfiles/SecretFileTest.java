package io.udfdispatch.textfiles;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SecretFileTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"s é", "s é\n", "s é\r\n\r\n", "\uFEFF s é "})
  void whatEditorsAddIsNoPartOfTheSecret(String text) throws IOException {
    assertThat(SecretFile.read(Files.writeString(folder.resolve("file"), text))).isEqualTo("s é");
  }

  @Test
  void aRefusalNamesTheFileAndQuotesNothingOfIt() throws IOException {
    Path file = folder.resolve("file");
    refuses(file, "does not exist");
    refuses(folder, "is not a plain file");
    refuses(Files.writeString(file, " \n"), "is empty");
    refuses(Files.writeString(file, "hush\nhush"), "must hold one line");
    refuses(Files.writeString(file, "hushé", ISO_8859_1), "in UTF-8");
    refuses(Files.writeString(file, "hush".repeat(2000)), "is longer than 4 KiB");
  }

  private static void refuses(Path file, String reason) {
    assertThatIOException()
        .isThrownBy(() -> SecretFile.read(file))
        .withMessageContainingAll(file.toString(), reason)
        .withMessageNotContaining("hush");
  }
}

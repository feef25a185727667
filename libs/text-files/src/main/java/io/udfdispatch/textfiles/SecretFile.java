package io.udfdispatch.textfiles;

import io.udfdispatch.support.Words;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A file that holds one shared secret, which thus stays out of commands and settings. */
public final class SecretFile {
  private static final int MOST_BYTES = 4096;
  private static final String ONE_LINE = "must hold one line of text in UTF-8";

  private SecretFile() {}

  /**
   * The file's one line, without the spaces around it.
   *
   * @throws IOException with a message that names the file, and quotes nothing of it
   */
  public static String read(Path file) throws IOException {
    // Opening a pipe could block for ever.
    if (!Files.isRegularFile(file)) {
      throw fault(file, Files.exists(file) ? "is not a plain file" : "does not exist");
    }
    byte[] bytes;
    try (InputStream in = Files.newInputStream(file)) {
      bytes = in.readNBytes(MOST_BYTES + 1);
    } catch (IOException e) {
      throw new IOException("The secret's file " + file + " cannot be read: " + e, e);
    }
    if (bytes.length > MOST_BYTES) {
      throw fault(file, "is longer than " + Words.bytes(MOST_BYTES));
    }
    String secret;
    try {
      secret = TextFiles.decode(bytes).strip();
    } catch (CharacterCodingException e) {
      throw fault(file, ONE_LINE);
    }
    if (secret.isEmpty()) {
      throw fault(file, "is empty");
    }
    if (secret.chars().anyMatch(Character::isISOControl)) {
      throw fault(file, ONE_LINE);
    }
    return secret;
  }

  private static IOException fault(Path file, String fault) {
    return new IOException("The secret's file " + file + " " + fault + ".");
  }
}

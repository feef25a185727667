package io.udfdispatch.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** A file that holds one shared secret, which thus stays out of commands and settings. */
public final class SecretFile {
  private static final int MOST_BYTES = 4096;

  private SecretFile() {}

  /**
   * The file's one line of UTF-8, without the spaces around it.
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
    String secret = new String(bytes, UTF_8).replaceFirst("^\\x{FEFF}", "").strip();
    if (secret.isEmpty()) {
      throw fault(file, "is empty");
    }
    // The decoder puts U+FFFD for what is not UTF-8.
    if (secret.chars().anyMatch(unit -> Character.isISOControl(unit) || unit == 0xFFFD)) {
      throw fault(file, "must hold one line of text in UTF-8");
    }
    return secret;
  }

  private static IOException fault(Path file, String fault) {
    return new IOException("The secret's file " + file + " " + fault + ".");
  }
}

package io.udfdispatch.worker.load;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/** A jar, read on demand from a file that is unlinked once open, so no crash leaves it behind. */
record JarArchive(JarFile jar) implements Archive {
  static JarArchive of(ByteString bytes) throws FunctionLoadException, IOException {
    Path file = Files.createTempFile("udf-function", ".jar");
    try {
      try (OutputStream out = Files.newOutputStream(file)) {
        bytes.writeTo(out);
      }
      return new JarArchive(
          new JarFile(
              file.toFile(), false, JarFile.OPEN_READ | JarFile.OPEN_DELETE, Runtime.version()));
    } catch (ZipException e) {
      throw new FunctionLoadException(
          "The payload is not a jar (%s). Pass a jar's bytes, or source code as java-source."
              .formatted(e.getMessage()),
          e);
    } finally {
      Files.deleteIfExists(file);
    }
  }

  @Override
  public Stream<String> paths() {
    return jar.versionedStream().map(JarEntry::getName);
  }

  @Override
  public @Nullable InputStream open(String path) throws IOException {
    JarEntry entry = jar.getJarEntry(path);
    return entry == null ? null : jar.getInputStream(entry);
  }

  @Override
  public void close() throws IOException {
    jar.close();
  }
}

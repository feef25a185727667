package io.udfdispatch.worker.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JarArchiveTest {
  private static final List<String> PATHS =
      List.of(
          "a",
          "b",
          "d/",
          "META-INF/versions/17/a",
          "META-INF/versions/9/a",
          "META-INF/versions/11/c",
          "META-INF/versions/999/b");

  @TempDir Path folder;

  /** Each entry holds its own path. It comes in pieces, as a large payload does. */
  private static ByteString jar(boolean multiRelease) throws IOException {
    ByteString.Output bytes = ByteString.newOutput(300);
    try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
      zip.putNextEntry(new ZipEntry(JarFile.MANIFEST_NAME));
      zip.write(("Manifest-Version: 1.0\nMulti-Release: " + multiRelease + "\n").getBytes(UTF_8));
      for (String path : PATHS) {
        zip.putNextEntry(new ZipEntry(path));
        zip.write(path.getBytes(UTF_8));
      }
    }
    return bytes.toByteString();
  }

  @ParameterizedTest
  @CsvSource({"true,''", "false,''", "true,#!/bin/sh"})
  void readsWhatTheJdkWould(boolean multiRelease, String launcher) throws Exception {
    ByteString bytes = ByteString.copyFromUtf8(launcher).concat(jar(multiRelease));
    Path file = Files.write(folder.resolve("f.jar"), bytes.toByteArray());

    try (JarFile expected =
        new JarFile(file.toFile(), false, JarFile.OPEN_READ, Runtime.version())) {
      Archive archive = JarArchive.of(bytes);
      assertThat(archive.paths())
          .containsExactlyInAnyOrderElementsOf(
              expected.versionedStream().map(JarEntry::getName).toList());
      for (String path : List.of("a", "b", "c", "d", "d/", "absent")) {
        JarEntry entry = expected.getJarEntry(path);
        try (InputStream content = archive.open(path)) {
          if (entry == null) {
            assertThat(content).as(path).isNull();
          } else {
            assertThat(content).as(path).hasSameContentAs(expected.getInputStream(entry));
          }
        }
      }
    }
  }

  @Test
  void jarThatIsCutShortIsNoJar() throws IOException {
    ByteString whole = jar(true);

    for (int size = 0; size < whole.size() - 22; size += 7) {
      ByteString cut = whole.substring(0, size);
      assertThatThrownBy(() -> JarArchive.of(cut))
          .isInstanceOf(FunctionLoadException.class)
          .hasMessageContaining("not a jar");
    }
  }
}

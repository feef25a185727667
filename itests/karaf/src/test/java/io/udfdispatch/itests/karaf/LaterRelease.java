package io.udfdispatch.itests.karaf;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;

/** This build's archives under a higher version. */
record LaterRelease(String version) {
  /** That many patch releases after this build. */
  static LaterRelease after(int patches) {
    String[] parts = Build.VERSION.split("[.-]");
    return new LaterRelease(
        parts[0] + "." + parts[1] + "." + (Integer.parseInt(parts[2]) + patches));
  }

  /** Writes that release's copy of a KAR or a bundle into a folder. */
  Path copy(Path archive, Path folder) throws IOException {
    Path copy = folder.resolve(renumber(archive.getFileName().toString()));
    return Files.write(copy, renumber(Files.readAllBytes(archive)));
  }

  private byte[] renumber(byte[] archive) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipInputStream from = new ZipInputStream(new ByteArrayInputStream(archive));
        ZipOutputStream to = new ZipOutputStream(bytes)) {
      to.setLevel(Deflater.NO_COMPRESSION);
      for (ZipEntry entry; (entry = from.getNextEntry()) != null; ) {
        String name = entry.getName();
        byte[] content = from.readAllBytes();
        if (name.equals(JarFile.MANIFEST_NAME) || name.endsWith("-features.xml")) {
          content = renumber(new String(content, UTF_8)).getBytes(UTF_8);
        } else if (name.startsWith("repository/io/udfdispatch/") && name.endsWith(".jar")) {
          content = renumber(content);
        }
        to.putNextEntry(new ZipEntry(renumber(name)));
        to.write(content);
      }
    }
    return bytes.toByteArray();
  }

  /** Our packages and other people's bundles may have the same version, and keep it. */
  String renumber(String text) {
    String ours = "(udf-dispatch[a-z-]*(?:-|/|\" version=\"))" + Pattern.quote(Build.VERSION);
    String required = Pattern.quote(Build.VERSION) + "(?=\">udf-dispatch)";
    return text.replaceAll(ours, "$1" + version)
        .replaceAll(required, version)
        .replace("Bundle-Version: " + Build.BUNDLE_VERSION, "Bundle-Version: " + version);
  }
}

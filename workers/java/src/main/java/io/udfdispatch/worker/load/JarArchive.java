package io.udfdispatch.worker.load;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.io.InputStream;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipFile;

/**
 * A jar, read on demand from the payload itself. The JDK's own reader needs a named file, which a
 * worker that is killed at the wrong moment would leave behind.
 */
final class JarArchive {
  private static final int OLDEST_RELEASE = 8;

  private JarArchive() {}

  static Archive of(ByteString bytes) throws FunctionLoadException {
    try {
      ZipFile zip = ZipFile.builder().setSeekableByteChannel(new PayloadChannel(bytes)).get();
      Map<String, ZipArchiveEntry> entries = entriesForThisJava(zip);
      return new Archive(entries.keySet(), path -> zip.getInputStream(entries.get(path)));
    } catch (IOException | IllegalArgumentException e) {
      throw new FunctionLoadException(
          "The payload is not a jar (%s). Pass a jar's bytes, or source code as java-source."
              .formatted((e.getCause() == null ? e : e.getCause()).getMessage()),
          e);
    }
  }

  private static Map<String, ZipArchiveEntry> entriesForThisJava(ZipFile zip) throws IOException {
    Map<String, ZipArchiveEntry> entries = new LinkedHashMap<>();
    overlay(entries, zip, "");
    if (isMultiRelease(zip)) {
      entries.keySet().removeIf(path -> path.startsWith("META-INF/versions/"));
      for (int release = OLDEST_RELEASE; release <= Runtime.version().feature(); release++) {
        overlay(entries, zip, "META-INF/versions/" + release + "/");
      }
    }
    return entries;
  }

  private static void overlay(Map<String, ZipArchiveEntry> entries, ZipFile zip, String folder) {
    for (ZipArchiveEntry entry : Collections.list(zip.getEntries())) {
      if (entry.getName().startsWith(folder)) {
        entries.put(entry.getName().substring(folder.length()), entry);
      }
    }
  }

  private static boolean isMultiRelease(ZipFile zip) throws IOException {
    ZipArchiveEntry manifest = zip.getEntry(JarFile.MANIFEST_NAME);
    if (manifest == null) {
      return false;
    }
    try (InputStream text = zip.getInputStream(manifest)) {
      return Boolean.parseBoolean(
          new Manifest(text).getMainAttributes().getValue(Attributes.Name.MULTI_RELEASE));
    }
  }
}

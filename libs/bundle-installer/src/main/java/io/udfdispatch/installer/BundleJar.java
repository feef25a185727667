package io.udfdispatch.installer;

import static java.util.Objects.requireNonNullElse;

import io.udfdispatch.support.Causes;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipException;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.osgi.framework.Version;

/**
 * A jar that is complete and names a bundle.
 *
 * @param exports its Export-Package header, or an empty string
 * @param checksums of each entry, by name. They are equal for two jars with the same content.
 */
public record BundleJar(
    Path file, String symbolicName, Version version, String exports, Map<String, Long> checksums) {

  /** Reads the whole jar, because the framework would notice a damaged class only on loading it. */
  public static BundleJar read(Path file) throws UnusableJarException {
    if (Files.isDirectory(file)) {
      throw new UnusableJarException("it is a folder. Name the jar.");
    }
    if (!Files.isRegularFile(file)) {
      throw new UnusableJarException(
          Files.exists(file) ? "it is not a plain file." : "there is no such file.");
    }
    try (JarFile jar = new JarFile(file.toFile(), false)) {
      Map<String, Long> checksums = verifyEntries(jar);
      Attributes headers =
          requireNonNullElse(jar.getManifest(), new Manifest()).getMainAttributes();
      String name = headers.getValue(Constants.BUNDLE_SYMBOLICNAME);
      if (name == null) {
        throw new UnusableJarException(
            "it is no bundle, as its manifest has no Bundle-SymbolicName. Build it with bnd-maven-plugin.");
      }
      return new BundleJar(
          file,
          name.replaceFirst(";.*", "").strip(),
          Version.parseVersion(headers.getValue(Constants.BUNDLE_VERSION)),
          requireNonNullElse(headers.getValue(Constants.EXPORT_PACKAGE), ""),
          checksums);
    } catch (ZipException | EOFException e) {
      throw new UnusableJarException(
          "it is not a whole jar (%s). It is damaged, or is still being copied."
              .formatted(e.getMessage()));
    } catch (FileSystemException | FileNotFoundException e) {
      throw new UnusableJarException("it cannot be read (" + e + ").", e);
    } catch (IOException | IllegalArgumentException e) {
      throw wrongManifest(e);
    }
  }

  private static Map<String, Long> verifyEntries(JarFile jar) throws IOException {
    Map<String, Long> checksums = new HashMap<>();
    for (JarEntry entry : Collections.list(jar.entries())) {
      CRC32 checksum = new CRC32();
      try (InputStream content = new CheckedInputStream(jar.getInputStream(entry), checksum)) {
        content.transferTo(OutputStream.nullOutputStream());
      }
      if (checksum.getValue() != entry.getCrc()) {
        throw new ZipException("wrong checksum of " + entry.getName());
      }
      checksums.put(entry.getName(), entry.getCrc());
    }
    return Map.copyOf(checksums);
  }

  /**
   * Installs the bundle, and does not start it.
   *
   * @param location must be new. For one that it knows, the framework returns the existing bundle.
   */
  public Bundle install(BundleContext context, String location) throws UnusableJarException {
    try (InputStream content = Files.newInputStream(file)) {
      return context.installBundle(location, content);
    } catch (IOException | BundleException e) {
      if (e instanceof BundleException refusal
          && refusal.getType() == BundleException.DUPLICATE_BUNDLE_ERROR) {
        throw new UnusableJarException(
            "another jar has the same symbolic name and version. Leave one out.");
      }
      throw Causes.root(e) instanceof IOException failure
          ? new UnusableJarException("it cannot be stored (" + failure + ").", failure)
          : wrongManifest(e);
    }
  }

  private static UnusableJarException wrongManifest(Exception failure) {
    // The cause of a wrong version would name only the part that is not a number.
    Throwable reason = failure instanceof BundleException ? Causes.root(failure) : failure;
    return new UnusableJarException("its manifest is wrong (" + reason.getMessage() + ").");
  }

  public boolean hasNameAndVersionOf(Bundle bundle) {
    return symbolicName.equals(bundle.getSymbolicName()) && version.equals(bundle.getVersion());
  }

  @Override
  public String toString() {
    return symbolicName + " " + version;
  }
}

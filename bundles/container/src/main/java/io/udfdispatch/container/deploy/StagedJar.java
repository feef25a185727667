package io.udfdispatch.container.deploy;

import io.udfdispatch.support.Causes;
import io.udfdispatch.support.Manifests;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipException;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.osgi.framework.Version;

/**
 * A private copy of a jar that is whole and names a bundle. What was checked is thus what gets
 * installed, and what can be gone back to, whatever becomes of the operator's file.
 */
record StagedJar(Path copy, String symbolicName, Version version, boolean exportsPackages) {
  static final String INCOMPLETE =
      "it is not a whole jar. If it is still being copied, it will be read again.";

  private static final String LOCATION = "deploy:";

  static StagedJar of(Path file, Path copy) throws Refusal {
    if (!Files.isRegularFile(file)) {
      throw new Refusal("it is not a plain file.");
    }
    try {
      try (InputStream content = Files.newInputStream(file)) {
        Files.copy(content, copy);
      } catch (IOException e) {
        throw Refusal.unreadable(e);
      }
      return describe(copy, headers(copy));
    } catch (Refusal e) {
      delete(copy);
      throw e;
    }
  }

  private static Attributes headers(Path copy) throws Refusal {
    try (JarFile jar = new JarFile(copy.toFile(), false)) {
      // Felix would notice a damaged class only when it is loaded.
      for (JarEntry entry : Collections.list(jar.entries())) {
        try (CheckedInputStream content =
            new CheckedInputStream(jar.getInputStream(entry), new CRC32())) {
          content.transferTo(OutputStream.nullOutputStream());
          if (content.getChecksum().getValue() != entry.getCrc()) {
            throw new Refusal(INCOMPLETE);
          }
        }
      }
      return Objects.requireNonNullElseGet(jar.getManifest(), Manifest::new).getMainAttributes();
    } catch (ZipException | EOFException | IllegalArgumentException e) {
      throw new Refusal(INCOMPLETE);
    } catch (IOException e) {
      throw wrongManifest(e);
    }
  }

  private static StagedJar describe(Path copy, Attributes headers) throws Refusal {
    String name =
        Manifests.symbolicName(headers).orElseThrow(() -> new Refusal("it " + Manifests.NO_BUNDLE));
    try {
      return new StagedJar(
          copy,
          name,
          Version.parseVersion(headers.getValue(Constants.BUNDLE_VERSION)),
          headers.getValue(Constants.EXPORT_PACKAGE) != null);
    } catch (IllegalArgumentException e) {
      throw wrongManifest(e);
    }
  }

  private static Refusal wrongManifest(Exception failure) {
    return new Refusal("its manifest is wrong (" + Causes.root(failure).getMessage() + ").");
  }

  static boolean isDeployed(Bundle bundle) {
    return bundle.getLocation().startsWith(LOCATION);
  }

  /** Each copy has a location of its own, so it can be installed while its forerunner drains. */
  Bundle install(BundleContext context) throws Refusal {
    try (InputStream content = Files.newInputStream(copy)) {
      return context.installBundle(LOCATION + copy.getFileName(), content);
    } catch (IOException e) {
      throw Refusal.unreadable(e);
    } catch (BundleException e) {
      if (e.getCause() instanceof IOException failure) {
        throw new Refusal("it cannot be stored (" + failure + "). Make room, then touch it.");
      }
      throw wrongManifest(e);
    }
  }

  void update(Bundle bundle) throws Refusal {
    try (InputStream content = Files.newInputStream(copy)) {
      bundle.update(content);
    } catch (IOException | BundleException e) {
      throw new Refusal("the update failed (" + Causes.root(e) + ").");
    }
  }

  boolean hasIdentityOf(Bundle bundle) {
    return symbolicName.equals(bundle.getSymbolicName()) && version.equals(bundle.getVersion());
  }

  /** The jars with this content in the folder of that file. */
  List<Path> copiesBeside(Path file) {
    try (Stream<Path> siblings = Files.list(file.getParent())) {
      return siblings
          .filter(other -> String.valueOf(other.getFileName()).matches("[^.].*[.]jar"))
          .filter(this::hasContentOf)
          .toList();
    } catch (IOException | UncheckedIOException e) {
      return List.of();
    }
  }

  boolean hasContentOf(Path other) {
    try {
      return Files.isRegularFile(other) && Files.mismatch(copy, other) < 0;
    } catch (IOException e) {
      return false;
    }
  }

  void delete() {
    delete(copy);
  }

  private static void delete(Path copy) {
    try {
      Files.deleteIfExists(copy);
    } catch (IOException e) {
      // It goes with the framework's storage.
    }
  }

  @Override
  public String toString() {
    return symbolicName + " " + version;
  }
}

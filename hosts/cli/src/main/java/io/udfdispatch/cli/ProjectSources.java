package io.udfdispatch.cli;

import static java.util.Objects.requireNonNullElse;

import io.udfdispatch.cli.table.FileErrors;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;

/**
 * Describes what an installer would copy from a local Python project, so that an edit shows: its
 * source files, and every file in its packages. A table or a result beside them does not count.
 */
final class ProjectSources {
  private static final Pattern SOURCE =
      Pattern.compile(".*\\.(py|pyx|pxd|c|cc|cpp|h|hpp|rs)|pyproject\\.toml|setup\\.cfg");

  /** Hidden files, and what Python and its tools write. */
  private static final Pattern GENERATED =
      Pattern.compile("\\..*|__pycache__|node_modules|.*\\.egg-info");

  /** The folder where setuptools builds, unless it lies in a package. */
  private static final String BUILD = "build";

  private final StringBuilder facts = new StringBuilder();

  /** Links may form a loop. */
  private final Set<Path> visited = new HashSet<>();

  private ProjectSources() {}

  /** Empty for anything but a folder that pip could install. */
  static String describe(Path project) {
    ProjectSources sources = new ProjectSources();
    if (hasAny(project.toFile(), "pyproject.toml", "setup.py")) {
      try {
        sources.addFolder(project.toFile(), false);
      } catch (IOException failure) {
        throw Failure.usage(
            "Cannot read the project " + project + ": " + FileErrors.describe(failure));
      }
    }
    return sources.facts.toString();
  }

  private void addFolder(File folder, boolean inPackage) throws IOException {
    if (hasAny(folder, "pyvenv.cfg", "conda-meta") || !visited.add(folder.toPath().toRealPath())) {
      return;
    }
    for (File entry :
        Stream.of(requireNonNullElse(folder.listFiles(), new File[0])).sorted().toList()) {
      String name = entry.getName();
      if (GENERATED.matcher(name).matches() || (name.equals(BUILD) && !inPackage)) {
        continue;
      }
      if (entry.isDirectory()) {
        addFolder(entry, inPackage || hasAny(entry, "__init__.py"));
      } else if (entry.isFile()
          && entry.canRead()
          && (inPackage || SOURCE.matcher(name).matches())) {
        facts.append(entry).append(' ').append(checksum(entry)).append('\0');
      }
    }
  }

  /** Not the time of the last change, since some builds write the same version file each time. */
  private static long checksum(File file) throws IOException {
    CRC32 checksum = new CRC32();
    try (InputStream contents =
        new CheckedInputStream(Files.newInputStream(file.toPath()), checksum)) {
      contents.transferTo(OutputStream.nullOutputStream());
    }
    return checksum.getValue();
  }

  private static boolean hasAny(File folder, String... names) {
    return Stream.of(names).anyMatch(name -> new File(folder, name).exists());
  }
}

package io.udfdispatch.setup.python;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNullElse;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.support.FileErrors;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;

/**
 * Describes what an installer would copy from a local Python project, so that an edit shows: its
 * source files, and every file in its packages. A table or a result beside them does not count.
 *
 * <p>Nor does the function's own file, which the worker gets anew in each run, unless one of the
 * packages may import its installed copy.
 */
final class ProjectSources {
  private static final Pattern SOURCE =
      Pattern.compile(".*\\.(py|pyx|pxd|c|cc|cpp|h|hpp|rs)|pyproject\\.toml|setup\\.cfg");

  /** Hidden files, and what Python and its tools write. */
  private static final Pattern GENERATED =
      Pattern.compile("\\..*|__pycache__|node_modules|.*\\.egg-info");

  /** The folder where setuptools builds, unless it lies in a package. */
  private static final String BUILD = "build";

  private final List<File> files = new ArrayList<>();
  private final List<File> packageModules = new ArrayList<>();

  /** The folders seen so far, since links may form a loop. */
  private final Set<Path> visited = new HashSet<>();

  private ProjectSources() {}

  /** Empty for anything but a folder that pip could install. */
  static String describe(Path project, Path function) {
    if (!hasAny(project.toFile(), "pyproject.toml", "setup.py")) {
      return "";
    }
    try {
      ProjectSources sources = new ProjectSources();
      sources.addFolder(project.toFile(), false);
      StringBuilder facts = new StringBuilder();
      for (File file : sources.files) {
        if (!Files.exists(function)
            || !Files.isSameFile(file.toPath(), function)
            || sources.mayBeImported(file)) {
          facts.append(file).append(' ').append(checksum(file)).append('\0');
        }
      }
      return facts.toString();
    } catch (IOException failure) {
      throw UdfException.of(
          Kind.INVALID_SPECIFICATION,
          "Cannot read the project " + project + ": " + FileErrors.describe(failure));
    }
  }

  /** Whether it starts a package, or another module in a package has its name as a word. */
  private boolean mayBeImported(File module) throws IOException {
    String name = module.getName().replaceFirst("\\.py$", "");
    if (name.equals("__init__") || !US_ASCII.newEncoder().canEncode(name)) {
      return true;
    }
    Pattern word = Pattern.compile("\\b" + Pattern.quote(name) + "\\b");
    for (File other : packageModules) {
      if (!other.equals(module)
          && word.matcher(Files.readString(other.toPath(), ISO_8859_1)).find()) {
        return true;
      }
    }
    return false;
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
        files.add(entry);
        if (inPackage && name.endsWith(".py")) {
          packageModules.add(entry);
        }
      }
    }
  }

  /** The modification time would not do: some builds rewrite an unchanged version file. */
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

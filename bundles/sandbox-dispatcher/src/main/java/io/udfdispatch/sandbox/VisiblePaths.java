package io.udfdispatch.sandbox;

import io.udfdispatch.settings.PropertyGroup;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Works out which of the host's files and folders a sandbox gets. */
final class VisiblePaths {
  static final String PROPERTY = "sandbox.paths";

  private VisiblePaths() {}

  /**
   * Returns the paths to mount, of which none is inside another.
   *
   * @param runtime the operator's, which need not exist
   * @param listed the specification's, parted by colons
   */
  static List<Path> of(List<String> runtime, String listed) {
    Set<Path> all = new TreeSet<>();
    runtime.stream().flatMap(VisiblePaths::matches).filter(Files::exists).forEach(all::add);
    Stream.of(listed.split(":"))
        .filter(name -> !name.isEmpty())
        .forEach(name -> all.addAll(withTarget(name)));
    return all.stream()
        .filter(path -> all.stream().noneMatch(other -> isBelow(path, other)))
        .toList();
  }

  private static Stream<Path> matches(String pattern) {
    if (!pattern.endsWith("*")) {
      return Stream.of(Path.of(pattern));
    }
    int slash = pattern.lastIndexOf('/');
    File folder = new File(pattern.substring(0, slash + 1));
    String prefix = pattern.substring(slash + 1, pattern.length() - 1);
    File[] found = folder.listFiles((parent, name) -> name.startsWith(prefix));
    return Stream.of(Objects.requireNonNullElse(found, new File[0])).map(File::toPath);
  }

  /** A link that lies in a visible folder stays a link, so what it names is needed as well. */
  private static List<Path> withTarget(String name) {
    if (!name.startsWith("/")) {
      throw refusal(name, "is not absolute. Give its full path.");
    }
    List<Path> names = new ArrayList<>();
    try {
      Path path = Path.of(name).normalize();
      Path real = path.toRealPath();
      names.add(real);
      // Only other names for the same file, so nothing more is shown than was listed.
      while (!names.contains(path) && Files.exists(path) && Files.isSameFile(path, real)) {
        names.add(path);
        path = pastFirstLink(path);
      }
    } catch (IOException e) {
      throw refusal(name, "does not exist, or is closed to this user. Correct the path.");
    } catch (InvalidPathException e) {
      throw refusal(name, "is no path in the host's locale. Correct it, or set LC_ALL=C.UTF-8.");
    }
    if (names.stream().anyMatch(VisiblePaths::coversTheSandboxsOwn)) {
      throw refusal(
          name, "would take the place of the sandbox's own /proc, /dev or /tmp. List less.");
    }
    return names;
  }

  private static Path pastFirstLink(Path path) throws IOException {
    Path walked = Path.of("/");
    boolean passed = false;
    for (Path part : path) {
      walked = walked.resolve(part);
      if (!passed && Files.isSymbolicLink(walked)) {
        walked = walked.resolveSibling(Files.readSymbolicLink(walked));
        passed = true;
      }
    }
    return walked.normalize();
  }

  private static boolean coversTheSandboxsOwn(Path path) {
    return Path.of("/tmp").startsWith(path)
        || path.startsWith("/proc")
        || (path.startsWith("/dev") && !isBelow(path, Path.of("/dev/shm")));
  }

  private static boolean isBelow(Path path, Path folder) {
    return path.startsWith(folder) && !path.equals(folder);
  }

  private static RuntimeException refusal(String name, String reason) {
    return PropertyGroup.invalid(PROPERTY + " lists " + name + ", which " + reason);
  }
}

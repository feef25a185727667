package io.udfdispatch.tables.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.udfdispatch.support.FileErrors;
import io.udfdispatch.support.Pipes;
import io.udfdispatch.tables.Compression;
import io.udfdispatch.tables.Format;
import io.udfdispatch.tables.Source;
import io.udfdispatch.tables.TableException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URLDecoder;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/** Finds the files that the arguments of --input stand for. */
final class Sources {
  private static final Pattern GLOB = Pattern.compile("[*?\\[{]");

  private Sources() {}

  /** In the order of the arguments, and within each in the order of the paths. Pipes are copied. */
  static List<Source> of(InputOptions options) {
    List<Source> sources = new ArrayList<>();
    for (Path given : options.inputs) {
      boolean isStdin = isStdin(given);
      String name = isStdin ? "stdin" : given.toString();
      try {
        if (isStdin || Pipes.isPipe(given)) {
          Format format = formatOf(name, options).orElse(Format.CSV);
          if (!format.isText()) {
            throw TableException.reading(
                name, "only text can come through a pipe. Save it to a file first.");
          }
          FileChannel copy = isStdin ? Pipes.copyOfStdin() : Pipes.copyOf(given);
          sources.add(
              new Source(
                  name,
                  format,
                  compressionOf(name, options),
                  copy,
                  Map.of(),
                  options.inputs.size() > 1));
        } else {
          addFiles(given, options, sources);
        }
      } catch (IOException | UncheckedIOException failure) {
        throw TableException.reading(name, failure);
      } catch (PatternSyntaxException wrong) {
        throw TableException.reading(name, "there is no such file, and it is no valid pattern.");
      }
    }
    return sources;
  }

  static boolean isStdin(Path given) {
    return given.toString().equals("-") || given.toString().equals("/dev/stdin");
  }

  private static void addFiles(Path given, InputOptions options, List<Source> sources)
      throws IOException {
    Path base = given;
    while (!Files.exists(base) && GLOB.matcher(base.toString()).find()) {
      base = requireNonNullElse(base.getParent(), Path.of(""));
    }
    if (!base.equals(given)) {
      refuseTableWithLog(base);
    }
    List<Path> files = new ArrayList<>();
    for (Path match : base.equals(given) ? List.of(given) : matches(base, base.relativize(given))) {
      addAllIn(match, files);
    }
    if (files.isEmpty()) {
      throw TableException.reading(given, "it stands for no file. Check the path.");
    }
    for (Path file : files.stream().distinct().sorted().toList()) {
      String name = file.toString();
      Optional<String> fault = FileErrors.whyUnreadable(file);
      if (fault.isPresent()) {
        throw TableException.reading(name, fault.get());
      }
      boolean isFound = !file.equals(given);
      Format format =
          formatOf(name, options)
              .orElseThrow(
                  () ->
                      TableException.reading(
                          name,
                          "its format is unknown. "
                              + (isFound
                                  ? "If it is not a table, leave it out with a pattern, as in --input 'FOLDER/*.csv'. Otherwise add"
                                  : "Add")
                              + " --input-format, or end its name in "
                              + Format.choices()));
      boolean isPart = options.inputs.size() > 1 || isFound;
      sources.add(
          new Source(
              name,
              format,
              compressionOf(name, options),
              null,
              partitionOf(base.relativize(file)),
              isPart));
    }
  }

  private static List<Path> matches(Path base, Path pattern) throws IOException {
    // In a shell, **/ also stands for no folder at all.
    PathMatcher glob =
        base.getFileSystem().getPathMatcher("glob:" + pattern.toString().replace("**/", "{**/,}"));
    int depth = pattern.toString().contains("**") ? Integer.MAX_VALUE : pattern.getNameCount();
    try (Stream<Path> paths = Files.walk(base, depth, FileVisitOption.FOLLOW_LINKS)) {
      return paths
          .skip(1)
          .map(base::relativize)
          .filter(glob::matches)
          .filter(
              path -> StreamSupport.stream(path.spliterator(), false).noneMatch(Sources::isHidden))
          .map(base::resolve)
          .toList();
    }
  }

  private static void addAllIn(Path path, List<Path> files) throws IOException {
    if (!Files.isDirectory(path)) {
      files.add(path);
    } else {
      refuseTableWithLog(path);
      try (DirectoryStream<Path> entries =
          Files.newDirectoryStream(path, entry -> !isHidden(entry))) {
        for (Path entry : entries) {
          addAllIn(entry, files);
        }
      }
    }
  }

  private static void refuseTableWithLog(Path folder) {
    if (Files.exists(folder.resolve("_delta_log")) || Files.exists(folder.resolve(".hoodie"))) {
      throw TableException.reading(
          folder.toAbsolutePath(),
          "it is a Delta or Hudi table, whose files also hold deleted rows. Export it as Parquet first.");
    }
  }

  /** Such as Spark's _SUCCESS, _temporary and .crc files, and Excel's lock files. */
  private static boolean isHidden(Path path) {
    return String.valueOf(path.getFileName()).matches("(?s)\\..*|_[^=]*|~\\$.*");
  }

  private static Map<String, String> partitionOf(Path file) {
    Map<String, String> partition = new LinkedHashMap<>();
    for (int index = 0; index < file.getNameCount() - 1; index++) {
      // Only %XX is an escape here: a plus and a lone percent sign stand for themselves.
      String[] pair =
          file.getName(index)
              .toString()
              .replaceAll("%(?!\\p{XDigit}{2})", "%25")
              .replace("+", "%2B")
              .split("=", 2);
      if (pair.length == 2) {
        partition.put(URLDecoder.decode(pair[0], UTF_8), URLDecoder.decode(pair[1], UTF_8));
      }
    }
    return partition;
  }

  private static Optional<Format> formatOf(String name, InputOptions options) {
    if (options.format != null && Format.of(options.format).isEmpty()) {
      throw new TableException("--input-format must be " + Format.choices());
    }
    return Format.of(requireNonNullElse(options.format, "/" + name));
  }

  private static Compression compressionOf(String name, InputOptions options) {
    Compression given = Compression.of(requireNonNullElse(options.format, ""));
    return given == Compression.NONE ? Compression.of(name) : given;
  }
}

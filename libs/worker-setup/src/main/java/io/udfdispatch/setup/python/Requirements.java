package io.udfdispatch.setup.python;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.setup.UserFiles;
import java.io.File;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Tells apart pip's requirements files. The same text can name other local files, or newer ones.
 */
final class Requirements {
  private static final long MOST_BYTES = 1 << 20;
  private static final int MOST_FILES = 100;

  /** Comments, breaks within a line, and hashes. */
  private static final Pattern IGNORED =
      Pattern.compile("(?m)(^|\\s)#.*|\\\\\\R|(?<!\\S)--hash[\\h=]\\S+");

  /** A token in a URL may be new each day, while the packages stay the same. */
  private static final Pattern LOGIN = Pattern.compile("(?<=://)[^/\\s]*@");

  private static final Pattern VARIABLE = Pattern.compile("\\$\\{([A-Z0-9_]+)}");

  private static final Pattern LINKS =
      Pattern.compile("(?<!\\S)(?:-f|--find-links)[\\h=]*(\"[^\"\\v]*\"|'[^'\\v]*'|\\S+)");

  private static final Pattern PACKAGE = Pattern.compile(".*\\.(whl|tar\\.gz|zip)");

  private static final Pattern INCLUDED =
      Pattern.compile("(?m)^\\h*(?:-[rc]|--requirement|--constraint)[\\h=]*(.+)");

  /** After an option such as -e, or a name and its @, or alone. Extras and markers end it. */
  private static final Pattern PLACE =
      Pattern.compile(
          "(?m)^\\h*(?:(?:-e|--editable)[\\h=]*|[^@\\v]*@\\h*(?=file:))?([^\\[;#\\v]+)");

  /** Python reads such a project from its folder, so an edit needs no new environment. */
  private static final Pattern EDITABLE = Pattern.compile("(?m)^\\h*(?:-e|--editable).*");

  /**
   * Names an environment.
   *
   * @param list follows the text of the files, and the places that it names
   * @param version follows the contents of local packages and projects, and is empty without any
   */
  record Fingerprint(String list, String version) {}

  private Requirements() {}

  /**
   * Like pip, finds included files beside their parent, packages in the working folder, and links
   * in either.
   */
  static Fingerprint fingerprint(
      Path file, Path workingFolder, Map<String, String> variables, Path function) {
    StringBuilder facts = new StringBuilder();
    StringBuilder contents = new StringBuilder();
    Set<Path> seen = new HashSet<>();
    Deque<Path> waiting = new ArrayDeque<>(List.of(file));
    for (Path next; (next = waiting.poll()) != null; ) {
      Path absolute = next.toAbsolutePath().normalize();
      if (!seen.add(absolute)) {
        continue;
      }
      if (seen.size() > MOST_FILES) {
        throw UdfException.of(
            Kind.INVALID_SPECIFICATION,
            file + " includes over " + MOST_FILES + " files. Merge some of them.");
      }
      String text = UserFiles.readText(next, MOST_BYTES);
      String lines =
          LOGIN.matcher(expand(IGNORED.matcher(text).replaceAll(""), variables)).replaceAll("");
      Path beside = absolute.resolve("..").normalize();
      facts.append(text).append('\0').append(lines).append('\0');
      List<Path> places = named(PLACE, lines, workingFolder).toList();
      List<Path> links =
          Stream.of(beside, workingFolder).flatMap(base -> named(LINKS, lines, base)).toList();
      Stream.concat(places.stream(), links.stream())
          .forEach(place -> facts.append(place).append('\0'));
      Stream.concat(
              places.stream().map(Path::toFile),
              links.stream().flatMap(Requirements::withItsPackages))
          .filter(File::isFile)
          .forEach(found -> contents.append(describe(found)));
      named(PLACE, EDITABLE.matcher(lines).replaceAll(""), workingFolder)
          .forEach(project -> contents.append(ProjectSources.describe(project, function)));
      named(INCLUDED, lines, beside).filter(Files::isRegularFile).forEach(waiting::add);
    }
    return new Fingerprint(hash(facts, 13), contents.isEmpty() ? "" : hash(contents, 8));
  }

  private static String hash(StringBuilder facts, int length) {
    return UUID.nameUUIDFromBytes(facts.toString().getBytes(UTF_8)).toString().substring(0, length);
  }

  private static String expand(String lines, Map<String, String> variables) {
    return VARIABLE
        .matcher(lines)
        .replaceAll(
            found ->
                Matcher.quoteReplacement(variables.getOrDefault(found.group(1), found.group())));
  }

  private static Stream<Path> named(Pattern pattern, String lines, Path base) {
    return pattern
        .matcher(lines)
        .results()
        .map(found -> found.group(1).strip().replaceAll("^[\"']|[\"']$", ""))
        .map(name -> name.replaceFirst("^file:(//)?", ""))
        .filter(name -> !name.isEmpty())
        .flatMap(name -> existing(base, name).stream())
        .distinct();
  }

  /** The name is a path, or the path of a URL. */
  private static Optional<Path> existing(Path base, String name) {
    try {
      Path plain = base.resolve(name).normalize();
      if (Files.exists(plain)) {
        return Optional.of(plain);
      }
      String decoded = URLDecoder.decode(name.replace("+", "%2B"), UTF_8);
      return Optional.of(base.resolve(decoded).normalize()).filter(Files::exists);
    } catch (IllegalArgumentException neither) {
      return Optional.empty();
    }
  }

  private static Stream<File> withItsPackages(Path place) {
    File[] packages = place.toFile().listFiles((folder, name) -> PACKAGE.matcher(name).matches());
    return Stream.concat(
        Stream.of(place.toFile()), Stream.of(requireNonNullElse(packages, new File[0])).sorted());
  }

  private static String describe(File file) {
    return file + " " + file.length() + " " + file.lastModified() + '\0';
  }
}

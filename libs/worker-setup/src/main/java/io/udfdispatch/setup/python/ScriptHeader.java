package io.udfdispatch.setup.python;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.toml.TomlMapper;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.support.FileErrors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;

/** The dependencies that a Python file lists in its own header, as PEP 723 defines that. */
final class ScriptHeader {
  private static final String START = "# /// script";
  private static final String END = "# ///";

  private ScriptHeader() {}

  /** Empty if there is no header, or if that lists none. */
  static List<String> dependencies(Path file, String source) {
    List<String> lines =
        source.replaceFirst("^\uFEFF", "").lines().map(String::stripTrailing).toList();
    if (!lines.contains(START)) {
      return List.of();
    }
    List<String> comments =
        lines.stream()
            .skip(lines.indexOf(START) + 1L)
            .takeWhile(line -> line.equals("#") || line.startsWith("# "))
            .toList();
    if (!comments.contains(END)) {
      throw refusal(file, "it has no closing line '" + END + "'");
    }
    String toml =
        comments.subList(0, comments.lastIndexOf(END)).stream()
            .map(line -> line.replaceFirst("^# ?", ""))
            .collect(Collectors.joining("\n"));
    JsonNode listed;
    try {
      listed = new TomlMapper().readTree(toml).path("dependencies");
    } catch (JsonProcessingException fault) {
      throw refusal(file, "it is not TOML: " + fault.getOriginalMessage());
    }
    List<String> dependencies = new ArrayList<>();
    listed.forEach(each -> dependencies.add(each.isTextual() ? each.asText().strip() : ""));
    // Anything else would be an option in a requirements file.
    if (listed.isValueNode()
        || !dependencies.stream().allMatch(each -> each.matches("\\p{Alnum}\\V*"))) {
      throw refusal(file, "dependencies must be a list of packages, such as [\"httpx>=0.27\"]");
    }
    return dependencies;
  }

  /**
   * A requirements file of these in the folder. Its name follows its contents, so runs can share
   * it.
   */
  static Path save(List<String> dependencies, Path folder) {
    String text = dependencies.stream().sorted().collect(Collectors.joining("\n", "", "\n"));
    Path file = folder.resolve("header-" + UUID.nameUUIDFromBytes(text.getBytes(UTF_8)) + ".txt");
    try {
      Path whole =
          Files.writeString(
              Files.createTempFile(Files.createDirectories(folder), "header", null), text);
      return Files.move(whole, file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException failure) {
      throw UdfException.of(
          Kind.INVALID_SPECIFICATION,
          "Cannot write in %s: %s Choose another place with XDG_CACHE_HOME."
              .formatted(folder, FileErrors.describe(failure)));
    }
  }

  private static UdfException refusal(Path file, String cause) {
    return UdfException.of(
        Kind.INVALID_SPECIFICATION,
        "Cannot read the '%s' header of %s: %s.".formatted(START, file, cause));
  }
}

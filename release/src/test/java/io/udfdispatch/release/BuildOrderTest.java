package io.udfdispatch.release;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** bin/release builds only what this module depends on, while bin/test builds every module. */
class BuildOrderTest {
  private static final Path CHECKOUT = Path.of("..");

  @Test
  void everyModuleThatTheArchiveTakesFromIsBuiltBeforeIt() throws IOException {
    Map<String, String> folders = new HashMap<>();
    for (String folder : matches("<module>(.+?)</module>", "pom.xml")) {
      folders.put(
          matches("(?s)(?:</parent>|\\A(?!.*<parent>)).*?<artifactId>(.+?)<", folder + "/pom.xml")
              .get(0),
          folder);
    }
    Set<String> built = new HashSet<>();
    Deque<String> next = new ArrayDeque<>(List.of("release"));
    while (!next.isEmpty()) {
      String folder = next.remove();
      if (built.add(folder)) {
        matches("(?s)<dependency>.*?<artifactId>(.+?)<", folder + "/pom.xml").stream()
            .filter(folders::containsKey)
            .forEach(artifact -> next.add(folders.get(artifact)));
      }
    }

    assertThat(matches("\\$\\{checkout}/(.+?)/target", "release/src/assembly/archive.xml"))
        .contains("hosts/cli")
        .isSubsetOf(built);
  }

  private static List<String> matches(String regex, String file) throws IOException {
    return Pattern.compile(regex)
        .matcher(Files.readString(CHECKOUT.resolve(file)))
        .results()
        .map(match -> match.group(1))
        .toList();
  }
}

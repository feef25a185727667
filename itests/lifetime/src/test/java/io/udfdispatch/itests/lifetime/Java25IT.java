package io.udfdispatch.itests.lifetime;

import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.embedded.Platform;
import io.udfdispatch.fixtures.Numbers;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("java25")
class Java25IT extends OnPlatform {
  public static void main(String[] arguments) {
    try (Platform platform = Platform.start()) {
      for (String transport : List.of("uds", "tcp", "stdio")) {
        var worker = Workers.python().property("transport", transport).build();
        WorkerSession session = platform.manager().open(worker, A, python(ECHO).build());
        System.out.println(transport + " " + drain(session, new Numbers(0, 2, 10_000)).size());
      }
    }
  }

  @Test
  void theEmbeddedPlatformPrintsNoWarningWithTheFlagsOfTheManual() throws Exception {
    String home = System.getenv("JAVA25_HOME");
    assertThat(home)
        .as("JAVA25_HOME. Run bin/test --all, or exclude the group java25")
        .isNotEmpty();
    List<String> words = new ArrayList<>(List.of(home + "/bin/java"));
    Files.readAllLines(Workers.checkout().resolve("docs/embedding.md")).stream()
        .filter(line -> line.startsWith("java --"))
        .flatMap(line -> List.of(line.split(" ")).stream())
        .filter(word -> word.startsWith("--"))
        .forEach(words::add);
    words.addAll(List.of("-cp", System.getProperty("java.class.path"), Java25IT.class.getName()));

    String output = finish(host("host", Java25IT.class, List.of()).command(words));

    assertThat(output).contains("uds 20000", "tcp 20000", "stdio 20000").doesNotContain("WARN");
  }
}

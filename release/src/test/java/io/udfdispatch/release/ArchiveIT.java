package io.udfdispatch.release;

import static io.udfdispatch.release.Release.HOME;
import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.release.Script.Output;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The README's commands, from a read-only archive, as a user who is not root and has no Maven. */
@Tag("python")
@Tag("bubblewrap")
class ArchiveIT {
  @TempDir private Path folder;

  @AfterEach
  void removeTheLinks() {
    Release.removeLinks(folder);
  }

  @Test
  void theReadmeRunsOnTheJavaOfTheBuild() throws IOException {
    followTheReadme(System.getProperty("java.home"));
  }

  @Test
  @Tag("java25")
  void theReadmeRunsOnJava25() throws IOException {
    String java = System.getenv("JAVA25_HOME");
    assertThat(java)
        .as("JAVA25_HOME. Run bin/test --all, or exclude the group java25")
        .isNotEmpty();
    assertThat(Path.of(java, "release")).content().contains("JAVA_VERSION=\"25");

    followTheReadme(java);
  }

  private void followTheReadme(String java) throws IOException {
    Script user = stranger().with("JAVA_HOME", java);
    assertThat(user.run("id -u; touch bin/written || echo refused").out())
        .isEqualTo("4321\nrefused\n");
    assertThat(user.run("bin/udf --version").out()).isEqualTo("udf " + Release.VERSION + "\n");
    Page readme = Page.named("README.md");
    List<String> commands = Page.matches("(?m)^(?:\\$ )?(bin/udf run [^#\n]*)", readme.text());
    assertThat(commands).anyMatch(command -> command.contains(".py:"));
    assertThat(commands).anyMatch(command -> command.contains(".java "));

    List<Output> outputs = commands.stream().map(user::run).toList();

    assertThat(outputs)
        .allSatisfy(output -> assertThat(output.err()).matches("\\d+ rows [^\n]* through .*\n"));
    List<String> shown =
        readme.blocks("console").get(0).lines().filter(line -> line.contains(",")).toList();
    assertThat(outputs.get(1).out().lines()).startsWith(shown.toArray(String[]::new));
    assertThat(folder.resolve("tips.csv")).hasContent(outputs.get(1).out());
  }

  /** In a folder of their own, with links to the archive. */
  private Script stranger() throws IOException {
    for (String name : List.of("bin", "examples")) {
      Files.createSymbolicLink(folder.resolve(name), HOME.resolve(name));
    }
    Path home = Files.createDirectory(folder.resolve("home"));
    Path maven = Path.of(System.getProperty("maven.program")).toRealPath();
    return new Script(folder)
        .with("HOME", home)
        .with("TMPDIR", Files.createDirectory(folder.resolve("tmp")))
        .inside("bwrap", "--dev-bind", "/", "/", "--ro-bind", HOME, HOME)
        .inside("--ro-bind", "/dev/null", maven, "--tmpfs", Release.CHECKOUT.resolve("hosts"))
        .inside("--unshare-user", "--uid", 4321, "--gid", 4321, "--cap-drop", "ALL");
  }
}

package io.udfdispatch.release;

import static io.udfdispatch.release.Release.HOME;
import static io.udfdispatch.release.Release.VERSION;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The archive's Maven repository, and projects that know nothing else of ours. */
class ArtifactsIT {
  private static final Path BOM =
      HOME.resolve(
          "repository/io/udfdispatch/udf-dispatch-bom/%1$s/udf-dispatch-bom-%1$s.pom"
              .formatted(VERSION));

  private static final String EMPTY_PROJECT =
      """
      <project>
        <modelVersion>4.0.0</modelVersion>
        <groupId>com.example</groupId> <artifactId>empty</artifactId> <version>1</version>
        <dependencies>%s</dependencies>
      </project>
      """;
  private static final String MAIN =
      """
      import io.udfdispatch.embedded.*;
      import io.udfdispatch.functions.*;
      import java.nio.file.*;
      import java.util.*;
      import java.util.concurrent.*;

      class Main { public static void main(String[] arguments) throws Exception { %s } }
      """;

  @TempDir private Path folder;

  @AfterEach
  void removeTheLinks() {
    Release.removeLinks(folder);
  }

  @Test
  void theBomListsThePublishedJars() {
    String listed = Page.matches("(?s)<dependencies>(.*)</dependencies>", Release.read(BOM)).get(0);

    assertThat(Page.matches("<artifactId>(.*?)<", listed))
        .hasSameElementsAs(Release.publishedJars().stream().map(Release::artifactOf).toList());
  }

  @Test
  @Tag("python")
  void theWheelHasTheVersionOfTheJars() {
    assertThat(Release.files(HOME.resolve("python"), ".whl"))
        .map(wheel -> wheel.getFileName().toString())
        .containsExactly("udfdispatch-" + VERSION.replace("-SNAPSHOT", "") + "-py3-none-any.whl");
  }

  @Test
  void eachJarHasItsSourcesAndTheJavadocOfItsApiAlone() throws Exception {
    for (Path jar : Release.publishedJars()) {
      assertThat(entries(jar, "sources")).as("%s", jar).anyMatch(name -> name.endsWith(".java"));
      assertThat(entries(jar, "javadoc"))
          .as("%s", jar)
          .filteredOn(name -> name.endsWith("/package-summary.html"))
          .map(name -> name.substring(0, name.lastIndexOf('/')).replace('/', '.'))
          .containsExactlyInAnyOrderElementsOf(Api.ownPackagesOf(jar));
    }
  }

  @Test
  @Tag("python")
  void theManualsWrapperLowersThePriorityOfItsWorkers() throws IOException {
    String script = Page.named("docs/writing-a-dispatcher.md").blocks("sh").get(0);

    Script.Output output = author().run(script + "nice nice");

    // The last line is what a command sees under nice.
    assertThat(output.out()).containsPattern("priority\n(\\d+\n)\\1{8}$");
    assertThat(output.err()).contains("8 rows", "through nice");
  }

  @Test
  void theManualLeadsFromAnEmptyFolderToARunOnADispatcherOfOnesOwn() throws IOException {
    Script.Output output =
        author().run(Page.named("docs/writing-a-dispatcher.md").blocks("sh").get(1));

    assertThat(output.out()).containsPattern("mine +1.0.0").contains("credit card,Manhattan");
    assertThat(output.err()).contains("8 rows", "through mine");
  }

  @Test
  @Tag("python")
  void theHandlesSnippetRunsWithOneDependencyAndNoFlag() throws IOException {
    Page page = Page.named("docs/handles.md");
    Script author = author();
    Path project = folder.resolve("project");
    Files.writeString(project.resolve("tips.py"), page.blocks("python").get(0));
    Files.writeString(
        project.resolve("pom.xml"), EMPTY_PROJECT.formatted(page.blocks("xml").get(0)));
    String snippet =
        page.blocks("java")
            .get(0)
            .replaceFirst("}\\s*$", "System.out.print(List.of(percent, later.get(), all)); }");
    Files.writeString(project.resolve("Main.java"), MAIN.formatted(snippet));

    Script.Output output =
        author.run(
            """
            mvn -q org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies >&2
            "$JAVA_HOME"/bin/java -cp 'target/dependency/*' Main.java
            """);

    assertThat(output.out()).isEqualTo("[20.0, 15.0, [12.5, 25.0]]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"docs/handles.md", "docs/applications.md"})
  void eachExampleBundleBuilds(String page) throws IOException {
    author().run(Page.named(page).blocks("sh").get(0));

    Path jar = Release.files(folder.resolve("project/target"), ".jar").get(0);
    try (ZipFile bundle = new ZipFile(jar.toFile())) {
      assertThat(bundle.stream()).anyMatch(entry -> entry.getName().startsWith("OSGI-INF/"));
    }
  }

  /** In an empty folder, after the step of docs/installing.md that installs the artifacts. */
  private Script author() throws IOException {
    Path repository = folder.resolve("home/.m2/repository");
    linkAllButOurs(Path.of(System.getProperty("local.repository")), repository);
    // The build has run the contract suite on the example already.
    Path maven =
        Files.writeString(
            Files.createDirectory(folder.resolve("tools")).resolve("mvn"),
            "#!/bin/sh\nexec \"$MAVEN\" -B -DskipITs -Dmaven.repo.local=\"$HOME/.m2/repository\" \"$@\"\n");
    Files.setPosixFilePermissions(maven, PosixFilePermissions.fromString("rwx------"));
    Script author =
        new Script(Files.createDirectory(folder.resolve("project")))
            .with("HOME", folder.resolve("home"))
            .with("UDF", HOME)
            .with("MAVEN", System.getProperty("maven.program"))
            .with("MAVEN_OPTS", "-XX:TieredStopAtLevel=1")
            .with("PATH", maven.getParent() + ":" + System.getenv("PATH"));
    author.run(
        Page.named("docs/installing.md").blocks("sh").stream()
            .filter(block -> block.contains(".m2"))
            .findFirst()
            .orElseThrow());
    return author;
  }

  private static void linkAllButOurs(Path from, Path to) throws IOException {
    Files.createDirectories(to);
    try (Stream<Path> groups = Files.list(from)) {
      for (Path group : groups.toList()) {
        Path link = to.resolve(group.getFileName());
        if (link.endsWith("repository/io")) {
          linkAllButOurs(group, link);
        } else if (!link.endsWith("io/udfdispatch")) {
          Files.createSymbolicLink(link, group);
        }
      }
    }
  }

  private static List<String> entries(Path jar, String classifier) throws IOException {
    String name = jar.getFileName().toString().replace(".jar", "-" + classifier + ".jar");
    try (ZipFile zip = new ZipFile(jar.resolveSibling(name).toFile())) {
      return zip.stream().map(ZipEntry::getName).toList();
    }
  }
}

package io.udfdispatch.release;

import static io.udfdispatch.release.Release.HOME;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The manual against the archive that it describes. */
class ManualIT {
  /** Declares what the manual's fragments take for granted. */
  private static final String AROUND_A_FRAGMENT =
      """
      import io.udfdispatch.api.*;
      import io.udfdispatch.embedded.*;
      import io.udfdispatch.functions.*;
      import io.udfdispatch.shuffle.*;
      import java.nio.*;
      import java.nio.file.*;
      import java.util.*;
      import java.util.concurrent.*;
      import java.util.function.*;

      abstract class %s {
        WorkerSpecification specification; Udf udf; InputSource input; WorkerScope scope;
        Platform platform; DispatcherManager manager; SpecificationCatalog catalog;
        byte[] inputSchema, outputSchema; List<InputBatch> batches;
        ShuffleCoordinator coordinator; List<Merger> mergers; int maps, index, reducer;
        abstract void consume(ByteBuffer batch);
        abstract void useLateAnswer(Object report);
        void run() throws Exception {
      %s
        }
      }
      """;

  @Test
  void everyLinkLeadsSomewhere() {
    for (Page page : Page.all()) {
      for (String link : page.links()) {
        String[] parts = link.split("#");
        Path target = parts[0].isEmpty() ? page.file() : page.file().resolveSibling(parts[0]);
        assertThat(target).as("%s in %s", link, page).exists();
        if (parts.length > 1) {
          assertThat(new Page(target).anchors()).as("%s in %s", link, page).contains(parts[1]);
        }
      }
    }
  }

  @Test
  void theReadmeListsEveryPage() {
    assertThat(Page.named("README.md").links())
        .containsAll(Page.all().stream().skip(1).map(page -> "docs/" + page).toList());
  }

  @Test
  @Tag("python")
  void everyFileOfTheArchiveThatItNamesIsThere() {
    String manual = Page.all().stream().map(Page::text).collect(joining());

    assertThat(
            Page.matches("(?:/opt/udf-dispatch|\\$UDF\"?)/([\\w./-]*\\w)(?![\\w.*-]*\\*)", manual))
        .isNotEmpty()
        .allSatisfy(path -> assertThat(HOME.resolve(path)).exists());
  }

  @Test
  void everyJavaSnippetCompilesOrIsPartOfAnExample(@TempDir Path folder) throws IOException {
    String examples =
        Release.files(HOME.resolve("examples"), ".java").stream()
            .map(file -> withoutSpace(Release.read(file)))
            .collect(joining());
    List<String> sources = new ArrayList<>();
    for (Page page : Page.all()) {
      for (String snippet : page.blocks("java")) {
        if (!examples.contains(withoutSpace(snippet))) {
          List<String> classes = Page.matches("(?m)^public (?:class|record) (\\w+)", snippet);
          String name =
              classes.isEmpty()
                  ? page.toString().replaceAll("\\W", "_") + sources.size()
                  : classes.get(0);
          String source = classes.isEmpty() ? AROUND_A_FRAGMENT.formatted(name, snippet) : snippet;
          sources.add(Files.writeString(folder.resolve(name + ".java"), source).toString());
        }
      }
    }
    assertThat(sources).isNotEmpty();
    String classPath =
        Release.files(HOME.resolve("lib"), ".jar").stream()
                .map(Path::toString)
                .collect(joining(File.pathSeparator))
            + File.pathSeparator
            + HOME.resolve("workers/java/udf-worker.jar");
    String[] arguments =
        Stream.concat(Stream.of("-proc:none", "-cp", classPath), sources.stream())
            .toArray(String[]::new);
    ByteArrayOutputStream errors = new ByteArrayOutputStream();

    int status = ToolProvider.getSystemJavaCompiler().run(null, errors, errors, arguments);

    assertThat(status).as("%s", errors).isZero();
  }

  private static String withoutSpace(String code) {
    return code.replaceAll("\\s", "");
  }
}

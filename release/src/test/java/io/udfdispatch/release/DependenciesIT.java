package io.udfdispatch.release;

import static io.udfdispatch.release.Release.CHECKOUT;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;

/** Dependencies point one way, as docs/architecture.md says. This reads the compiled classes. */
class DependenciesIT {
  private static final String API = "api-bundle";

  /**
   * What each module may use, by the last part of its folder's name. Only the sandbox lists a
   * dispatcher: it links the pipes of the process dispatcher.
   */
  private static final Map<String, String> MAY_USE =
      Map.ofEntries(
          entry(API, ""),
          entry("libs/support", "api-bundle"),
          entry("libs/bundle-installer", "api-bundle support"),
          entry("libs/settings", "api-bundle support"),
          entry("libs/text-files", "support"),
          entry("libs/grpc-transport", ""),
          entry("libs/arrow-validation", ""),
          entry("bundles/manager", "api-bundle support settings"),
          entry("bundles/protocol", "api-bundle support text-files settings"),
          entry("bundles/supervisor", "api-bundle support settings"),
          entry("libs/frames", "support"),
          entry(
              "grpc-dispatcher-bundle",
              "api-bundle support settings protocol supervisor grpc-transport"),
          entry(
              "process-dispatcher-bundle",
              "api-bundle support settings protocol supervisor frames"),
          entry(
              "bundles/sandbox-dispatcher",
              "api-bundle support settings protocol supervisor frames arrow-validation process-dispatcher-bundle"),
          entry("bundles/arrow", "api-bundle arrow-validation"),
          entry("libs/worker-setup", "api-bundle support text-files arrow-validation"),
          entry("bundles/functions", "api-bundle support arrow-validation worker-setup"),
          entry("bundles/console", "api-bundle support text-files settings bundle-installer"),
          entry("shuffle/coordinator", "support text-files"),
          entry("shuffle/service", "api-bundle support text-files settings"),
          entry(
              "workers/java",
              "api-bundle support text-files arrow arrow-validation frames grpc-transport"),
          entry("hosts/embedded", "api-bundle support bundle-installer"),
          entry("bundles/container", "api-bundle support text-files bundle-installer"),
          // udf check speaks the protocol itself, and borrows its processes as a dispatcher does.
          entry("tools/conformance", "api-bundle support arrow supervisor grpc-transport"),
          entry("tools/tables", "api-bundle support arrow arrow-validation"),
          entry(
              "hosts/cli",
              "api-bundle support text-files worker-setup arrow arrow-validation embedded conformance tables supervisor coordinator"),
          entry("hosts/spark", "api-bundle support arrow arrow-validation embedded"));

  @Test
  void eachModuleUsesOnlyWhatItMay() {
    Map<String, String> owners = owners();
    assertThat(owners.values()).hasSameElementsAs(MAY_USE.keySet());

    Set<String> faults = new TreeSet<>();
    MAY_USE.forEach(
        (module, allowed) -> {
          for (String used : packagesUsedBy(module)) {
            String owner = owners.getOrDefault(used, module);
            String name = Path.of(owner).getFileName().toString();
            if (!owner.equals(module) && !List.of(allowed.split(" ")).contains(name)) {
              faults.add(module + " uses " + used + " of " + owner);
            }
          }
        });
    assertThat(faults).isEmpty();
  }

  @Test
  void theApiUsesTheJdkAlone() {
    assertThat(packagesUsedBy(API))
        .allMatch(
            name ->
                name.matches(
                    "(java|io\\.udfdispatch|org\\.jspecify|org\\.osgi\\.annotation)\\..*"));
  }

  @Test
  void theManagerKnowsNoTransportAndNoFormat() {
    assertThat(packagesUsedBy("bundles/manager"))
        .allMatch(name -> name.matches("(java|io\\.udfdispatch|org\\.(jspecify|osgi|slf4j))\\b.*"))
        .doesNotContain("java.net", "java.nio.channels");
  }

  /** The module of each of the product's packages. */
  private static Map<String, String> owners() {
    Map<String, String> owners = new HashMap<>();
    for (String module : Page.matches("<module>(.*)<", Release.read(CHECKOUT.resolve("pom.xml")))) {
      Path sources = CHECKOUT.resolve(module).resolve("src/main/java");
      if (!module.matches("(itests|examples|tools/benchmarks).*") && Files.isDirectory(sources)) {
        for (Path file : Release.files(sources, ".java")) {
          owners.put(sources.relativize(file.getParent()).toString().replace('/', '.'), module);
        }
      }
    }
    return owners;
  }

  private static List<String> packagesUsedBy(String module) {
    StringWriter text = new StringWriter();
    PrintWriter out = new PrintWriter(text);
    String classes = CHECKOUT.resolve(module).resolve("target/classes").toString();
    ToolProvider.findFirst("jdeps")
        .orElseThrow()
        .run(out, out, "-verbose:package", "-include", "io\\.udfdispatch\\..*", classes);
    List<String> used = Page.matches("(?m)^ +io\\.udfdispatch\\S+ +-> (\\S+)", text.toString());
    assertThat(used).as("%s", text).contains("java.lang");
    return used;
  }
}

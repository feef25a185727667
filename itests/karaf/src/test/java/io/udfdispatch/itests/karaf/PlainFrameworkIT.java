package io.udfdispatch.itests.karaf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.Constants;
import org.osgi.framework.FrameworkEvent;
import org.osgi.framework.launch.Framework;
import org.osgi.framework.launch.FrameworkFactory;

/** The manual's lists of features and bundles. */
class PlainFrameworkIT {
  private static final Path JARS = Path.of(System.getProperty("jars.directory"));
  private static final List<String> LISTED = Manual.firstColumn("Plain Felix or Equinox");

  @Test
  void theManualListsEveryFeatureAndEveryBundleOfTheFeatures() throws Exception {
    String features =
        Files.readString(Build.CHECKOUT.resolve("features/src/main/feature/feature.xml"));

    assertThat(Manual.firstColumn("Install"))
        .containsExactlyInAnyOrderElementsOf(Manual.matches("<feature name=\"(.*?)\"", features));
    assertThat(LISTED.stream().filter(name -> !name.contains(":")))
        .containsExactlyInAnyOrderElementsOf(Manual.matches("mvn:io.udfdispatch/(.*?)/", features));
  }

  @Test
  void theListedBundlesAreAllThatFelixNeeds(@TempDir Path storage) throws Exception {
    assertListedBundlesWork("felix.jar", storage);
  }

  @Test
  @Tag("slow")
  void theListedBundlesAreAllThatEquinoxNeeds(@TempDir Path storage) throws Exception {
    assertListedBundlesWork("equinox.jar", storage);
  }

  private void assertListedBundlesWork(String jar, Path storage) throws Exception {
    int port = Karaf.freePort();
    URL[] classPath = {JARS.resolve(jar).toUri().toURL()};
    try (URLClassLoader loader = new URLClassLoader(classPath, getClass().getClassLoader())) {
      Framework framework =
          ServiceLoader.load(FrameworkFactory.class, loader)
              .findFirst()
              .orElseThrow()
              .newFramework(
                  Map.of(
                      Constants.FRAMEWORK_STORAGE,
                      "" + storage,
                      "udf.consolePort",
                      "" + port,
                      "udf.shufflePort",
                      "0"));
      framework.start();
      try {
        BundleContext context = framework.getBundleContext();
        startListedBundles(context);

        await()
            .atMost(Karaf.PATIENCE)
            .ignoreExceptions()
            .untilAsserted(
                () -> {
                  assertThat(context.getAllServiceReferences(null, "(dispatcher.name=*)"))
                      .extracting(service -> service.getProperty("dispatcher.name"))
                      .containsOnly("grpc-direct", "grpc-remote", "process", "sandbox");
                  assertThat(context.getAllServiceReferences(null, "(objectClass=*.Shuffle*)"))
                      .hasSize(2);
                  assertThat(Page.get(port, "/health")).startsWith("ok");
                });
      } finally {
        framework.stop();
        assertThat(framework.waitForStop(Karaf.PATIENCE.toMillis()).getType())
            .isEqualTo(FrameworkEvent.STOPPED);
      }
    }
  }

  private static void startListedBundles(BundleContext context) throws Exception {
    try (FileSystem kar = FileSystems.newFileSystem(Build.KAR)) {
      for (String name : LISTED) {
        try (InputStream content = Files.newInputStream(find(name, kar))) {
          context.installBundle(name, content);
        }
      }
    }
    for (Bundle bundle : context.getBundles()) {
      if (bundle.getHeaders().get(Constants.FRAGMENT_HOST) == null) {
        bundle.start();
      }
    }
  }

  private static Path find(String name, FileSystem kar) throws Exception {
    String[] coordinates = name.split(":");
    if (coordinates.length > 1) {
      return JARS.resolve(coordinates[1] + "-" + coordinates[2] + ".jar");
    }
    try (Stream<Path> files = Files.walk(kar.getPath("repository/io/udfdispatch", name))) {
      return files.filter(file -> file.toString().endsWith(".jar")).findFirst().orElseThrow();
    }
  }
}

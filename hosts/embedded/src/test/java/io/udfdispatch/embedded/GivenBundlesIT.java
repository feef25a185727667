package io.udfdispatch.embedded;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.udfdispatch.api.FactoryInfo;
import io.udfdispatch.fixtures.Background;
import io.udfdispatch.fixtures.Census;
import io.udfdispatch.fixtures.Swapper;
import io.udfdispatch.fixtures.TestJar;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleActivator;
import org.osgi.framework.BundleContext;
import org.osgi.framework.Constants;

class GivenBundlesIT {
  @TempDir private Path folder;

  /** Fails as a component, and as an activator. */
  public static final class Faulty implements BundleActivator {
    public Faulty() {
      throw new IllegalStateException("The licence has expired.");
    }

    @Override
    public void start(BundleContext context) {}

    @Override
    public void stop(BundleContext context) {}
  }

  /** Fails as a component. */
  public static final class Wordy {
    public Wordy() {
      throw new IllegalStateException("The licence has expired.\nRenew it.");
    }
  }

  /** Never starts. A property is what it can share with the test. */
  public static final class Stuck implements BundleActivator {
    static final String ENTERED = "given.stuck";

    @Override
    public void start(BundleContext context) throws InterruptedException {
      System.setProperty(ENTERED, "true");
      Thread.sleep(Long.MAX_VALUE);
    }

    @Override
    public void stop(BundleContext context) {}
  }

  @Test
  void bundlesMayNeedEachOtherInAnyOrder() throws IOException {
    Path user = write(TestJar.bundle("user").header(Constants.IMPORT_PACKAGE, "acme"));
    Path library = write(TestJar.bundle("library").header(Constants.EXPORT_PACKAGE, "acme"));

    try (Platform platform = Platform.builder().install(user).install(library).start()) {
      assertThat(Swapper.find(platform.bundleContext(), "user").getState())
          .isEqualTo(Bundle.ACTIVE);
    }
  }

  @Test
  void aBundleTakesThePlaceOfTheCarriedDispatcherOfItsName() throws IOException {
    Path empty = write(TestJar.bundle("io.udfdispatch.process"));

    try (Platform platform = Platform.builder().install(empty).start()) {
      assertThat(platform.manager().snapshot().factories())
          .extracting(FactoryInfo::name)
          .contains("grpc-direct")
          .doesNotContain("process");
    }
  }

  @Test
  void aFileThatIsNoBundleIsRefused() throws IOException {
    assertRefused(folder.resolve("missing.jar"), "there is no such file");
    assertRefused(folder, "it is a folder");
    assertRefused(Files.writeString(folder.resolve("text.jar"), "text"), "it is not a whole jar");
    assertRefused(write(new TestJar()), "has no Bundle-SymbolicName");
    assertRefused(
        write(TestJar.bundle("a").header(Constants.BUNDLE_VERSION, "one")),
        "its manifest is wrong");
    assertRefused(write(TestJar.bundle("io.udfdispatch.supervisor")), "the platform has its own");
  }

  @Test
  void aMissingPackageIsNamed() throws IOException {
    assertRefused(
        write(TestJar.bundle("a").header(Constants.IMPORT_PACKAGE, "io.udfdispatch.api,com.acme")),
        "no bundle exports the package com.acme, which it needs");
    assertRefused(
        write(
            TestJar.bundle("a")
                .header(Constants.IMPORT_PACKAGE, "io.udfdispatch.spi;version=\"[8,9)\"")),
        "the package io.udfdispatch.spi in a version from 8.0.0 and below 9.0.0");
  }

  @Test
  void aDamagedClassIsFoundBeforeItIsLoaded() throws IOException {
    byte[] jar = TestJar.bundle("a").entry("A.class", new byte[100]).bytes();
    jar[new String(jar, ISO_8859_1).indexOf("A.class") + "A.class".length()] ^= 1;

    assertRefused(Files.write(folder.resolve("damaged.jar"), jar), "it is not a whole jar");
  }

  @Test
  void twoJarsOfOneBundleAreRefused() throws IOException {
    Path second = write(TestJar.bundle("a"));
    Platform.Builder builder = Platform.builder().install(write(TestJar.bundle("a")));

    assertThatThrownBy(builder.install(second)::start)
        .hasMessageContainingAll(second.toString(), "the same symbolic name and version");
  }

  @Test
  void aPackageThatANeededBundleLacksIsNamed() throws IOException {
    Path user = write(TestJar.bundle("user").header(Constants.IMPORT_PACKAGE, "acme"));
    Path library =
        write(
            TestJar.bundle("library")
                .header(Constants.EXPORT_PACKAGE, "acme")
                .header(Constants.IMPORT_PACKAGE, "absent"));

    assertThatThrownBy(Platform.builder().install(user).install(library)::start)
        .hasMessageContainingAll(
            "it needs library", "does not resolve: no bundle exports the package absent");
  }

  @Test
  void aBundleThatDoesNotComeUpIsRefusedWithTheReason() throws IOException {
    assertRefused(
        write(faulty().header(Constants.BUNDLE_ACTIVATOR, Faulty.class.getName())),
        "its activator threw java.lang.IllegalStateException: The licence has expired.");
    assertRefused(
        component("", Faulty.class.getName(), ""),
        "its component c failed to activate: The licence has expired.");
    assertRefused(
        component("", "com.acme.Absent", ""),
        "its component c cannot be loaded: java.lang.ClassNotFoundException: com.acme.Absent");
    assertRefused(
        component("", Faulty.class.getName(), "<reference name='r' interface='com.acme.Clock'/>"),
        "its component c needs the service com.acme.Clock");
    assertRefused(
        component("configuration-policy='require'", Faulty.class.getName(), ""),
        "its component c needs the configuration c");
  }

  @Test
  void aReasonOfSeveralLinesIsGivenWhole() throws IOException {
    assertRefused(
        component("", Wordy.class.getName(), ""),
        "failed to activate: The licence has expired.\nRenew it.");
  }

  @Test
  void aDisabledComponentNeedsNoConfiguration() throws IOException {
    Path jar =
        component("enabled='false' configuration-policy='require'", Faulty.class.getName(), "");

    try (Platform platform = Platform.builder().install(jar).start()) {
      assertThat(Swapper.find(platform.bundleContext(), "faulty").getState())
          .isEqualTo(Bundle.ACTIVE);
    }
  }

  @Test
  void aFragmentAttachesOrIsRefused() throws IOException {
    Path fragment = write(TestJar.bundle("part").header(Constants.FRAGMENT_HOST, "whole"));
    Path host = write(TestJar.bundle("whole"));

    assertRefused(fragment, "it is a fragment, and did not attach to whole");
    try (Platform platform = Platform.builder().install(fragment).install(host).start()) {
      assertThat(Swapper.find(platform.bundleContext(), "part").getState())
          .isEqualTo(Bundle.RESOLVED);
    }
  }

  /** As on Ctrl-C, or once the start has timed out. */
  @Test
  void aStopDoesNotWaitForAnActivatorThatNeverReturns() throws IOException {
    Path jar =
        write(
            faulty()
                .classes(Stuck.class)
                .header(Constants.BUNDLE_ACTIVATOR, Stuck.class.getName()));
    Container container =
        new Container(
            new FrameworkSetup(List.of(), Map.of()),
            new GivenSettings(Map.of()),
            new GivenBundles(List.of(jar)));
    Background<?> start = Background.run(container::start);
    await().atMost(Duration.ofMinutes(1)).until(() -> System.clearProperty(Stuck.ENTERED) != null);

    Background.run(container::stop).get();

    start.get();
    assertThatThrownBy(container::context).hasMessageContaining("InterruptedException");
    assertThat(Census.threads()).isEmpty();
  }

  private static TestJar faulty() {
    return TestJar.bundle("faulty")
        .header(Constants.IMPORT_PACKAGE, "org.osgi.framework")
        .classes(Faulty.class, Wordy.class);
  }

  /** It provides a service, so it is activated only on demand. */
  private Path component(String attribute, String type, String reference) throws IOException {
    String description =
        """
        <scr:component xmlns:scr='http://www.osgi.org/xmlns/scr/v1.3.0' name='c' %s>
          <implementation class='%s'/>
          <service><provide interface='org.osgi.framework.BundleActivator'/></service>
          %s
        </scr:component>
        """
            .formatted(attribute, type, reference);
    return write(
        faulty().header("Service-Component", "c.xml").entry("c.xml", description.getBytes(UTF_8)));
  }

  private Path write(TestJar jar) throws IOException {
    return jar.write(Files.createTempFile(folder, "given", ".jar"));
  }

  private static void assertRefused(Path jar, String reason) {
    assertThatThrownBy(() -> Platform.builder().install(jar).start().close())
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageStartingWith("Cannot use the bundle " + jar + ": ")
        .hasMessageContaining(reason);
    assertThat(Census.threads()).isEmpty();
  }
}

package io.udfdispatch.grpc;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the packaged bundle holds, including the natives that this machine cannot run. */
class BundleIT {
  private JarFile bundle;
  private Attributes headers;

  @BeforeEach
  void openBundle() throws IOException {
    bundle = new JarFile(System.getProperty("bundle.jar"));
    headers = bundle.getManifest().getMainAttributes();
  }

  @AfterEach
  void closeBundle() throws IOException {
    bundle.close();
  }

  @Test
  void itHoldsNativesForLinuxAndMacOsOnBothProcessors() {
    assertThat(bundle.stream().map(JarEntry::getName))
        .filteredOn(name -> name.matches("META-INF/native/.+"))
        .containsExactlyInAnyOrder(
            "META-INF/native/libio_udfdispatch_shaded_netty_transport_native_epoll_x86_64.so",
            "META-INF/native/libio_udfdispatch_shaded_netty_transport_native_epoll_aarch_64.so",
            "META-INF/native/libio_udfdispatch_shaded_netty_transport_native_kqueue_x86_64.jnilib",
            "META-INF/native/libio_udfdispatch_shaded_netty_transport_native_kqueue_aarch_64.jnilib");
  }

  @Test
  void noClassHasTheNameOfOneOfNettys() {
    assertThat(bundle.stream().map(JarEntry::getName))
        .contains("io/udfdispatch/shaded/io/netty/channel/epoll/Native.class")
        .noneMatch(name -> name.startsWith("io/netty/") || name.startsWith("netty-"));
  }

  @Test
  void noClassHasTheNameOfOneThatTheJavaWorkerLinksToPlainNetty() {
    assertThat(bundle.stream().map(JarEntry::getName))
        .contains("io/udfdispatch/shaded/transport/BulkChannels.class")
        .noneMatch(name -> name.startsWith("io/udfdispatch/transport/"));
  }

  @Test
  void itHoldsNoJarToUnpackAndNoClassUnderALibrarysOwnName() {
    assertThat(bundle.stream().map(JarEntry::getName))
        .noneMatch(name -> name.endsWith(".jar"))
        .filteredOn(name -> name.endsWith(".class"))
        .allMatch(name -> name.startsWith("io/udfdispatch/"));
  }

  @Test
  void itExportsNothing() {
    assertThat(headers.getValue("Export-Package")).isNull();
  }

  @Test
  void itImportsNeitherWhatItEmbedsNorFlightRecorder() {
    assertThat(headers.getValue("Import-Package"))
        .doesNotContain("io.grpc", "io.netty", "com.google", "jdk.jfr");
  }
}

package io.udfdispatch.grpc;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.JarInputStream;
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
  void itsClassPathHoldsNativesForLinuxAndMacOsOnBothProcessors() throws IOException {
    List<String> entries = new ArrayList<>();
    for (String jar : headers.getValue("Bundle-ClassPath").split(",")) {
      if (jar.endsWith(".jar")) {
        try (JarInputStream nested =
            new JarInputStream(bundle.getInputStream(bundle.getEntry(jar)))) {
          for (JarEntry entry; (entry = nested.getNextJarEntry()) != null; ) {
            entries.add(entry.getName());
          }
        }
      }
    }

    assertThat(entries)
        .filteredOn(name -> name.matches("META-INF/native/.+"))
        .containsExactlyInAnyOrder(
            "META-INF/native/libnetty_transport_native_epoll_x86_64.so",
            "META-INF/native/libnetty_transport_native_epoll_aarch_64.so",
            "META-INF/native/libnetty_transport_native_kqueue_x86_64.jnilib",
            "META-INF/native/libnetty_transport_native_kqueue_aarch_64.jnilib");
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

package io.udfdispatch.arrow.bundle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.udfdispatch.api.Udf;
import io.udfdispatch.arrow.session.VectorFunction;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.felix.framework.FrameworkFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.osgi.framework.launch.Framework;
import org.osgi.framework.namespace.PackageNamespace;
import org.osgi.framework.wiring.BundleRevision;

/** The packaged bundle, in a JVM that has not opened {@code java.nio}. */
class BundleIT {
  private Framework felix;
  private Bundle bundle;

  @BeforeEach
  void install(@TempDir Path storage) throws BundleException {
    felix =
        new FrameworkFactory()
            .newFramework(
                Map.of(
                    Constants.FRAMEWORK_STORAGE,
                    storage.toString(),
                    Constants.FRAMEWORK_SYSTEMPACKAGES_EXTRA,
                    "io.udfdispatch.api;version=1.1.0,org.slf4j;version=2"));
    felix.start();
    String location = Path.of(System.getProperty("bundle.jar")).toUri().toString();
    bundle = felix.getBundleContext().installBundle(location);
  }

  @AfterEach
  void stop() throws BundleException, InterruptedException {
    felix.stop();
    felix.waitForStop(30_000);
  }

  @Test
  void withoutTheFlagThePlainLibraryNamesItToo() {
    Udf.Builder function = Udf.builder("any", new byte[0]);

    assertThatThrownBy(() -> VectorFunction.of(function, new Schema(List.of())))
        .hasMessageContaining("--add-opens=java.base/java.nio=ALL-UNNAMED");
  }

  @Test
  void startingNamesTheMissingFlag() {
    assertThatThrownBy(bundle::start)
        .isInstanceOf(BundleException.class)
        .hasMessageContaining("--add-opens=java.base/java.nio=ALL-UNNAMED");
  }

  @Test
  void onlyArrowAndOnePackageOfOursAreExported() {
    String packages = PackageNamespace.PACKAGE_NAMESPACE;
    assertThat(bundle.adapt(BundleRevision.class).getDeclaredCapabilities(packages))
        .map(export -> (String) export.getAttributes().get(packages))
        .contains("org.apache.arrow.vector.complex", "org.apache.arrow.vector.dictionary")
        .filteredOn(name -> !name.matches("org.apache.arrow.(memory|util|vector).*"))
        .containsExactly("io.udfdispatch.arrow.session");
  }
}

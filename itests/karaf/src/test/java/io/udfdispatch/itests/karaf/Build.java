package io.udfdispatch.itests.karaf;

import java.nio.file.Path;
import java.util.Map;

/** What the build has made, and where. */
final class Build {
  static final Path CHECKOUT = Path.of(System.getProperty("checkout")).normalize();
  static final String VERSION = System.getProperty("release");
  static final String BUNDLE_VERSION = VERSION.replace('-', '.');

  static final Path KAR = CHECKOUT.resolve("features/target/udf-dispatch-" + VERSION + ".kar");
  static final Path GRPC =
      CHECKOUT.resolve("grpc-dispatcher-bundle/target/udf-dispatch-grpc-" + VERSION + ".jar");

  static final Map<String, Path> BY_PATH_IN_ARCHIVE =
      Map.of(
          "karaf/" + KAR.getFileName(),
          KAR,
          "workers/python",
          CHECKOUT.resolve("workers/python/target/udf-python"),
          "bundles/udf-dispatch-example-application.jar",
          CHECKOUT.resolve(
              "examples/application/target/udf-dispatch-example-application-" + VERSION + ".jar"),
          "bundles/udf-dispatch-example-vectors.jar",
          CHECKOUT.resolve(
              "examples/vectors/target/udf-dispatch-example-vectors-" + VERSION + ".jar"));

  private Build() {}
}

package io.udfdispatch.embedded;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.jar.JarInputStream;
import java.util.stream.Stream;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;

/** The bundles that this jar carries. */
final class CarriedBundles {
  /**
   * In starting order. The manager is last, so it stops first, while its dispatchers still work.
   */
  private static final List<String> NAMES =
      List.of(
          "org.osgi.util.function",
          "org.osgi.util.promise",
          "org.osgi.service.component",
          "org.apache.felix.scr",
          "udf-dispatch-protocol",
          "udf-dispatch-supervisor",
          "udf-dispatch-grpc",
          "udf-dispatch-process",
          "udf-dispatch-sandbox",
          "udf-dispatch-manager");

  private static final String API = "udf-dispatch-api";

  private CarriedBundles() {}

  static void start(BundleContext context) throws IOException, BundleException {
    List<Bundle> bundles = new ArrayList<>();
    for (String name : NAMES) {
      try (InputStream jar = open(name)) {
        bundles.add(context.installBundle("carried:" + name, jar));
      }
    }
    for (Bundle bundle : bundles) {
      bundle.start();
    }
  }

  /** Not with the others, since only a change of a setting needs it. */
  static void startConfigAdmin(BundleContext context) throws IOException, BundleException {
    String name = "org.apache.felix.configadmin";
    try (InputStream jar = open(name)) {
      context.installBundle("carried:" + name, jar).start();
    }
  }

  /**
   * The API is not installed, because its classes must be the application's. The carried copy says
   * under which versions to export them, which a shaded application's own manifest would not.
   */
  static String apiExports() throws IOException {
    return exports(API);
  }

  /**
   * The clause with which a bundle exports a package. Offered by the framework too, it wins, since
   * the bundles import what they export and prefer a provider that is resolved already.
   *
   * @param added the Export-Package headers of the application's own bundles
   */
  static String exportOf(String packageName, List<String> added) throws IOException {
    List<String> headers = new ArrayList<>();
    for (String name : Stream.concat(Stream.of(API), NAMES.stream()).toList()) {
      headers.add(exports(name));
    }
    headers.addAll(added);
    return headers.stream()
        .flatMap(header -> ExportHeader.clauseFor(header, packageName).stream())
        .findFirst()
        .orElseThrow(
            () -> new IllegalArgumentException("No bundle exports the package " + packageName));
  }

  private static String exports(String name) throws IOException {
    try (JarInputStream jar = new JarInputStream(open(name))) {
      return Objects.requireNonNullElse(
          jar.getManifest().getMainAttributes().getValue(Constants.EXPORT_PACKAGE), "");
    }
  }

  private static InputStream open(String name) throws IOException {
    InputStream jar = CarriedBundles.class.getResourceAsStream("bundles/" + name + ".jar");
    if (jar == null) {
      throw new IOException("The bundle " + name + " is missing from the embedded host's jar.");
    }
    return jar;
  }
}

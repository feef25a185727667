package io.udfdispatch.cli.container;

import io.udfdispatch.embedded.Platform;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** The bundles and properties that make a container of the embedded platform. */
public final class ContainerLayout {
  /**
   * In starting order. Our own bundle must hear all that File Install finds, and the console must
   * not listen anywhere before File Install has read its settings.
   */
  private static final List<String> BUNDLES =
      List.of(
          "org.apache.felix.log",
          "org.apache.felix.configadmin",
          "org.apache.felix.metatype",
          "org.apache.felix.gogo.runtime",
          "org.apache.felix.gogo.command",
          "udf-dispatch-container",
          "org.apache.felix.fileinstall",
          "udf-dispatch-arrow-bundle",
          "udf-dispatch-functions-bundle",
          "udf-dispatch-console");

  private static final Map<String, String> FELIX =
      Map.of(
          // The JVM is the container's own, and Gogo reads its profile from a bundle's URL.
          "felix.service.urlhandlers", "true",
          // Felix would print to stdout what it also sends to the Log Service.
          "felix.log.level", "0",
          "org.osgi.service.log.admin.loglevel", "INFO");

  private static final Map<String, String> FILE_INSTALL =
      Map.of(
          "filter", "[^.].*[.](jar|cfg|json)",
          "subdir.mode", "skip",
          // A new file is reported once it has been the same in two scans.
          "poll", "500",
          // Events would miss a change behind a link, or on a network file system.
          "disableNio2", "true",
          "noInitialDelay", "true",
          "enableConfigSave", "false",
          "configEncoding", "UTF-8",
          "log.level", "2",
          // It puts nothing there, but would make a folder of its own.
          "tmpdir", System.getProperty("java.io.tmpdir"));

  private ContainerLayout() {}

  public static Platform.Builder of(Path jars, Path deployFolder, boolean withShell) {
    Platform.Builder builder =
        Platform.builder()
            .set("specificationDirectory", deployFolder.toString())
            .frameworkProperty("felix.fileinstall.dir", deployFolder.toString())
            .frameworkProperty("io.udfdispatch.container.shell", withShell ? shell() : "none");
    FELIX.forEach(builder::frameworkProperty);
    FILE_INSTALL.forEach(
        (name, value) -> builder.frameworkProperty("felix.fileinstall." + name, value));
    BUNDLES.forEach(name -> builder.install(jars.resolve(name + ".jar")));
    return builder;
  }

  /** Java cannot tell a terminal, so bin/udf does. */
  private static String shell() {
    return Boolean.getBoolean("udf.terminal.input")
            && Integer.getInteger("udf.terminal.width") != null
        ? "terminal"
        : "lines";
  }
}

package io.udfdispatch.cli.platform;

import io.udfdispatch.embedded.Platform;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The arguments that add bundles and settings to the platform. */
public final class BundleOptions {
  @Option(
      names = "--bundle",
      paramLabel = "JAR",
      description = "Installs this bundle too, such as a dispatcher of your own. May be repeated.")
  List<Path> jars = new ArrayList<>();

  @Mixin SettingOptions settings = new SettingOptions();

  public boolean addsAny() {
    return !jars.isEmpty();
  }

  public Platform start(Platform.Builder builder) {
    jars.forEach(builder::install);
    return settings.start(builder);
  }
}

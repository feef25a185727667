package io.udfdispatch.cli.platform;

import io.udfdispatch.cli.failure.Failure;
import io.udfdispatch.embedded.Platform;
import java.util.LinkedHashMap;
import java.util.Map;
import picocli.CommandLine.Option;

/** The arguments that change the platform's settings. */
public final class SettingOptions {
  @Option(
      names = "--set",
      paramLabel = "NAME=VALUE",
      description = "Changes one of the platform's settings. May be repeated.")
  Map<String, String> values = new LinkedHashMap<>();

  /** Starts a platform with these settings. A refused setting or bundle is a usage error. */
  public Platform start(Platform.Builder builder) {
    values.forEach(builder::set);
    try {
      return builder.start();
    } catch (IllegalArgumentException refusal) {
      throw Failure.usage(refusal);
    }
  }
}

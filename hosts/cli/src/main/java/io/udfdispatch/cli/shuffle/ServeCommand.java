package io.udfdispatch.cli.shuffle;

import io.udfdispatch.cli.failure.Failure;
import io.udfdispatch.cli.platform.Installation;
import io.udfdispatch.cli.platform.ServiceRun;
import io.udfdispatch.cli.platform.SettingOptions;
import io.udfdispatch.embedded.Platform;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code udf shuffle serve}. */
@Command(
    name = "serve",
    description = "Runs a shuffle service, whose finalize can be repeated, until it is signalled.",
    sortOptions = false,
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {"0:stopped by a signal", "2:wrong usage or setting, or the port is taken"})
final class ServeCommand implements Callable<Integer> {
  @Option(
      names = "--port",
      paramLabel = "N",
      description = "The port; 0 for any that is free. Default: ${DEFAULT-VALUE}.")
  int port = 7337;

  @Option(
      names = "--address",
      paramLabel = "IP",
      description = "The address. Any but loopback needs --secret-file. Default: 127.0.0.1.")
  @Nullable String address;

  @Option(
      names = "--secret-file",
      paramLabel = "FILE",
      description = "Holds the value of spark.authenticate.secret, which clients must then know.")
  @Nullable Path secretFile;

  @Option(
      names = "--directory",
      paramLabel = "DIR",
      description =
          "A folder below which executors keep blocks. May be repeated. Default: the temp folder.")
  List<Path> directories = new ArrayList<>();

  @Mixin SettingOptions settings = new SettingOptions();

  @Option(names = "--verbose", description = "Logs debug lines, and Spark's own news.")
  boolean verbose;

  @Override
  public Integer call() throws InterruptedException {
    Platform.Builder builder = Platform.builder().install(Installation.shuffleServiceBundle());
    builder.set("shufflePort", port);
    if (address != null) {
      builder.set("shuffleAddress", address);
    }
    if (secretFile != null) {
      builder.set("shuffleSecretFile", secretFile.toString());
    }
    if (!directories.isEmpty()) {
      builder.set("shuffleDirectories", directories.stream().map(ServeCommand::checked).toList());
    }
    ServiceRun.untilStopped(verbose, () -> settings.start(builder));
    return 0;
  }

  private static String checked(Path directory) {
    String path = directory.toAbsolutePath().toString();
    if (!Files.isDirectory(directory)) {
      throw Failure.usage("--directory " + path + " is not a folder.");
    }
    if (path.contains(",")) {
      throw Failure.usage("--directory " + path + " has a comma. Give a link to it.");
    }
    return path;
  }
}

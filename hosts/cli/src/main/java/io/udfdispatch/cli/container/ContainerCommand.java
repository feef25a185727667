package io.udfdispatch.cli.container;

import io.udfdispatch.cli.failure.Failure;
import io.udfdispatch.cli.platform.BundleOptions;
import io.udfdispatch.cli.platform.Installation;
import io.udfdispatch.cli.platform.ServiceRun;
import io.udfdispatch.embedded.Platform;
import io.udfdispatch.support.FileErrors;
import java.io.IOException;
import java.nio.file.AccessMode;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code udf container}. */
@Command(
    name = "container",
    description = "Runs the platform in Felix, with a shell and a watched deploy folder.",
    sortOptions = false,
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {
      "0:stopped by a signal or from the shell",
      "1:could not start",
      "2:wrong usage, setting or bundle"
    })
public final class ContainerCommand implements Callable<Integer> {
  @Option(
      names = "--deploy",
      paramLabel = "DIR",
      description =
          "The folder of bundles (.jar), settings (PID.cfg) and specifications (NAME.json)."
              + " It is made if missing. Default: ${DEFAULT-VALUE}.")
  Path deploy = Path.of("deploy");

  @Mixin BundleOptions bundles = new BundleOptions();

  @Option(names = "--no-shell", description = "Never reads stdin.")
  boolean noShell;

  @Option(names = "--verbose", description = "Logs the platform's debug lines too.")
  boolean verbose;

  @Override
  public Integer call() throws InterruptedException {
    Path folder = deployFolder();
    Platform.Builder builder = ContainerLayout.of(Installation.containerFolder(), folder, !noShell);
    ServiceRun.untilStopped(verbose, () -> bundles.start(builder));
    return 0;
  }

  private Path deployFolder() {
    Path folder = deploy.toAbsolutePath();
    folder = folder.endsWith(".") ? folder.normalize() : folder;
    // File Install takes a list of folders, and fills in variables.
    if (Stream.of(",", "${", "\\").anyMatch(folder.toString()::contains)
        || !folder.toString().equals(folder.toString().strip())) {
      throw Failure.usage(
          "Cannot watch %s, whose path has a comma, a backslash, ${ or a final space. Give --deploy a link to it."
              .formatted(folder));
    }
    try {
      if (!Files.isDirectory(folder)) {
        Files.createDirectories(folder);
      }
      // File Install would take a folder that it cannot list for an empty one.
      folder.getFileSystem().provider().checkAccess(folder, AccessMode.READ, AccessMode.EXECUTE);
      return folder;
    } catch (IOException e) {
      throw Failure.usage(
          "Cannot %s %s: %s"
              .formatted(
                  Files.exists(folder) ? "watch" : "create",
                  folder,
                  e instanceof FileAlreadyExistsException
                      ? "it is not a folder. Give --deploy another."
                      : FileErrors.describe(e)));
    }
  }
}

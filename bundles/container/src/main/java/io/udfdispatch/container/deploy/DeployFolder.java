package io.udfdispatch.container.deploy;

import io.udfdispatch.support.Deadline;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.felix.fileinstall.ArtifactInstaller;
import org.osgi.framework.BundleContext;
import org.osgi.framework.Constants;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.ServiceRegistration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes every file that File Install reports, ahead of its own handlers. Left to itself, File
 * Install gives up a running bundle for a jar that is damaged or does not resolve, and refreshes
 * whatever is wired to a change, with no regard for sessions.
 *
 * <p>Must be made before File Install starts.
 */
public final class DeployFolder implements ArtifactInstaller, AutoCloseable {
  static final Logger LOG = LoggerFactory.getLogger("io.udfdispatch.deploy");

  private static final Duration SETTLING = Duration.ofMillis(200);
  private static final Duration LONGEST_SETTLING = Duration.ofSeconds(3);

  private final Deployer bundles;
  private final ConfigurationFiles configurations;
  private final SpecificationFiles specifications;
  private final ServiceRegistration<ArtifactInstaller> registration;

  public DeployFolder(BundleContext context) throws IOException {
    Path copies = Files.createDirectories(context.getDataFile("copies").toPath());
    bundles = new Deployer(context, copies);
    configurations = new ConfigurationFiles(context, copies);
    specifications = new SpecificationFiles(context);
    registration =
        context.registerService(
            ArtifactInstaller.class,
            this,
            FrameworkUtil.asDictionary(Map.of(Constants.SERVICE_RANKING, Integer.MAX_VALUE)));
  }

  /**
   * Call once the platform has started, and deploys the jars that have been found. Settings do not
   * wait for this, so that no bundle starts without its own.
   */
  public void open() {
    configurations.open();
    bundles.open();
  }

  @Override
  public boolean canHandle(File file) {
    return true;
  }

  @Override
  public void install(File file) {
    changed(file.toPath());
  }

  @Override
  public void update(File file) {
    settle(file);
    changed(file.toPath());
  }

  @Override
  public void uninstall(File file) {
    settle(file);
    changed(file.toPath());
  }

  /**
   * File Install lets only a new file come to rest. An editor may have just emptied this one, or
   * moved it aside. Jars have a wait of their own.
   */
  private static void settle(File file) {
    if (file.getName().endsWith(".jar")) {
      return;
    }
    Deadline limit = Deadline.after(LONGEST_SETTLING);
    try {
      List<Long> before;
      do {
        before = stamp(file);
        Thread.sleep(SETTLING.toMillis());
      } while (!before.equals(stamp(file)) && !limit.hasPassed());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static List<Long> stamp(File file) {
    return List.of(file.length(), file.lastModified());
  }

  /** Each looks at the file as it is now, which may be past what was reported. */
  private void changed(Path file) {
    if (Thread.currentThread().isInterrupted()) {
      // File Install is stopping.
      return;
    }
    String name = file.toString();
    if (name.endsWith(".jar")) {
      bundles.changed(file);
    } else if (name.endsWith(".cfg")) {
      configurations.changed(file);
    } else if (name.endsWith(".json")) {
      specifications.changed(file);
    }
  }

  @Override
  public void close() {
    registration.unregister();
    bundles.close();
  }
}

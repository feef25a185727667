package io.udfdispatch.container.deploy;

import static io.udfdispatch.container.deploy.DeployFolder.LOG;

import io.udfdispatch.api.SpecificationCatalog;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.container.Services;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.osgi.framework.BundleContext;

/**
 * The catalog reads NAME.json on demand. This reads it at once, so that a fault is logged early.
 */
final class SpecificationFiles {
  private final BundleContext context;

  SpecificationFiles(BundleContext context) {
    this.context = context;
  }

  void changed(Path file) {
    String name = String.valueOf(file.getFileName()).replaceFirst("\\.json$", "");
    String folder = Services.settings(context).getOrDefault("specificationDirectory", "");
    if (!Files.exists(file)) {
      if (isIn(folder, file)) {
        LOG.info("Removed the specification {}.", name);
      }
    } else if (isIn(folder, file)) {
      Services.best(context, SpecificationCatalog.class).ifPresent(catalog -> read(catalog, name));
    } else {
      LOG.warn(
          "{} is not used, since the setting specificationDirectory is \"{}\".",
          file.getFileName(),
          folder);
    }
  }

  private static boolean isIn(String folder, Path file) {
    try {
      return !folder.isEmpty() && Files.isSameFile(Path.of(folder), file.resolveSibling("."));
    } catch (IOException e) {
      return false;
    }
  }

  private static void read(SpecificationCatalog catalog, String name) {
    try {
      catalog.get(name);
      // If an earlier version has stayed in use, the catalog has said so.
      if (catalog.fault(name).isEmpty()) {
        LOG.info("Read the specification {}.", name);
      }
    } catch (UdfException e) {
      LOG.error("{}", e.summary());
    }
  }
}

package io.udfdispatch.protocol.specification;

import io.udfdispatch.api.SpecificationCatalog;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.settings.LiveSettings;
import io.udfdispatch.settings.Settings;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Modified;
import org.osgi.service.metatype.annotations.Designate;

/** Publishes the catalog of the configured folder. */
@Component(immediate = true, configurationPid = CatalogConfiguration.PID)
@Designate(ocd = CatalogConfiguration.class)
public final class CatalogComponent implements SpecificationCatalog {
  private final LiveSettings<Optional<Path>> folder;
  private final SpecificationCatalog catalog;

  @Activate
  public CatalogComponent(BundleContext context, Map<String, Object> properties) {
    folder =
        new LiveSettings<>(
            context,
            CatalogConfiguration.PID,
            CatalogConfiguration.class,
            CatalogComponent::check,
            properties);
    catalog = new FolderCatalog(folder);
  }

  private static Optional<Path> check(CatalogConfiguration given) {
    return Settings.optionalPath("specificationDirectory", given.specificationDirectory())
        .map(Path::toAbsolutePath);
  }

  @Modified
  void configure(Map<String, Object> properties) {
    folder.update(properties);
  }

  @Deactivate
  void stop() {
    folder.close();
  }

  @Override
  public WorkerSpecification get(String name) {
    return catalog.get(name);
  }

  @Override
  public List<String> names() {
    return catalog.names();
  }

  @Override
  public Optional<String> fault(String name) {
    return catalog.fault(name);
  }
}

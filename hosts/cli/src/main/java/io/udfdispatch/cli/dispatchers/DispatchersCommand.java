package io.udfdispatch.cli.dispatchers;

import io.udfdispatch.api.FactoryInfo;
import io.udfdispatch.api.Selection;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.cli.failure.Failure;
import io.udfdispatch.cli.platform.BundleOptions;
import io.udfdispatch.embedded.Platform;
import io.udfdispatch.support.text.ShownProperties;
import io.udfdispatch.support.text.Table;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code udf dispatchers}. */
@Command(
    name = "dispatchers",
    description = "Lists the installed dispatchers, or says which one a specification gets.")
public final class DispatchersCommand implements Runnable {
  @Option(names = "--spec", paramLabel = "FILE", description = "A worker specification, in JSON.")
  @Nullable Path specification;

  @Mixin BundleOptions bundles = new BundleOptions();

  @Override
  public void run() {
    try (Platform platform = bundles.start(Platform.builder())) {
      if (specification == null) {
        list(platform.manager().snapshot().factories());
      } else {
        explain(specification, platform);
      }
    }
  }

  private void list(List<FactoryInfo> factories) {
    System.out.println(
        new Table<>(factories)
            .words("Name", FactoryInfo::name)
            .words("Version", FactoryInfo::version)
            .words("Ranking", FactoryInfo::ranking)
            .words("Takes", FactoryInfo::filter)
            .render());
  }

  private void explain(Path file, Platform platform) {
    WorkerSpecification read = platform.specificationReader().read(file);
    Selection selection = platform.manager().explain(read);
    System.out.println("Properties: " + ShownProperties.of(read.properties()));
    System.out.println("Dispatcher: " + selection.chosen().map(FactoryInfo::name).orElse("none"));
    System.out.println();
    System.out.println(
        new Table<>(selection.candidates())
            .words("Name", each -> each.factory().name())
            .words("Version", each -> each.factory().version())
            .words("Why", Selection.Candidate::reason)
            .render());
    if (selection.chosen().isEmpty()) {
      throw Failure.usage(
          "No dispatcher takes " + file + ". Change its properties to suit one of those listed.");
    }
  }
}

package io.udfdispatch.cli.dispatchers;

import io.udfdispatch.api.FactoryInfo;
import io.udfdispatch.api.Selection;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.cli.failure.Failure;
import io.udfdispatch.cli.platform.BundleOptions;
import io.udfdispatch.embedded.Platform;
import io.udfdispatch.support.text.ShownProperties;
import java.nio.file.Path;
import java.util.ArrayList;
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
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("NAME", "VERSION", "RANKING", "TAKES"));
    for (FactoryInfo each : factories) {
      rows.add(List.of(each.name(), each.version(), String.valueOf(each.ranking()), each.filter()));
    }
    print(rows);
  }

  private void explain(Path file, Platform platform) {
    WorkerSpecification read = platform.specificationReader().read(file);
    Selection selection = platform.manager().explain(read);
    System.out.println("Properties: " + ShownProperties.of(read.properties()));
    System.out.println("Dispatcher: " + selection.chosen().map(FactoryInfo::name).orElse("none"));
    System.out.println();
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("NAME", "VERSION", "WHY"));
    for (Selection.Candidate each : selection.candidates()) {
      rows.add(List.of(each.factory().name(), each.factory().version(), each.reason()));
    }
    print(rows);
    if (selection.chosen().isEmpty()) {
      throw Failure.usage(
          "No dispatcher takes " + file + ". Change its properties to suit one of those listed.");
    }
  }

  private void print(List<List<String>> rows) {
    for (List<String> row : rows) {
      StringBuilder line = new StringBuilder();
      for (int column = 0; column < row.size(); column++) {
        int index = column;
        int width = rows.stream().mapToInt(each -> each.get(index).length()).max().orElse(0);
        line.append(row.get(column)).append(" ".repeat(width - row.get(column).length() + 2));
      }
      System.out.println(line.toString().stripTrailing());
    }
  }
}

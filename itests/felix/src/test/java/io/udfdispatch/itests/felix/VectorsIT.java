package io.udfdispatch.itests.felix;

import static java.util.regex.Matcher.quoteReplacement;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.ops4j.pax.exam.CoreOptions.options;

import io.udfdispatch.api.SpecificationCatalog;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.example.tips.Tips;
import io.udfdispatch.fixtures.Census;
import io.udfdispatch.fixtures.Swapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.Test;
import org.junit.experimental.categories.Category;
import org.ops4j.pax.exam.Configuration;
import org.ops4j.pax.exam.Option;
import org.osgi.framework.Bundle;
import org.osgi.framework.namespace.PackageNamespace;
import org.osgi.framework.wiring.BundleWiring;

/** The example on vectors and the Arrow bundle, with the real Python worker. */
public class VectorsIT extends OnFelix {
  private static final String ARROW = "io.udfdispatch.arrow";
  private static final String APPLICATION = "io.udfdispatch.example.vectors";
  private static final String SYSTEM = System.getProperty("framework");

  /** More than fits in one message. */
  private static final int TRIPS = 500_000;

  /** Without Arrow from the class path, which would hide a missing export. */
  @Configuration
  @Override
  public Option[] deployment() {
    return options(
        Deployment.runtime(),
        Deployment.ours(),
        Deployment.testHarness(),
        Deployment.bundles("udf-dispatch-arrow-bundle", "udf-dispatch-example-vectors"));
  }

  @Test
  public void arrowComesFromItsBundleWhichNeedsNothingNew() {
    assertThat(Swapper.find(context, ARROW).getState()).isEqualTo(Bundle.ACTIVE);
    assertThat(imports(ARROW))
        .isEqualTo(
            Map.of(
                SYSTEM,
                Set.of("org.osgi.framework", "sun.misc"),
                "slf4j.api",
                Set.of("org.slf4j"),
                "io.udfdispatch.api",
                Set.of("io.udfdispatch.api")));
    assertThat(imports(APPLICATION).get(ARROW))
        .containsExactlyInAnyOrder(
            "io.udfdispatch.arrow.session",
            "org.apache.arrow.memory",
            "org.apache.arrow.vector",
            "org.apache.arrow.vector.types",
            "org.apache.arrow.vector.types.pojo");
  }

  @Test
  @Category(NeedsPython.class)
  public void theServiceGivesValuesAndErrorsAndLeavesNoProcess() throws Exception {
    Tips service = configuredService();
    double[] fares = new double[TRIPS];
    Arrays.fill(fares, 1000);
    double[] tips = IntStream.range(0, TRIPS).asDoubleStream().toArray();

    assertThat(service.percentages(fares, tips))
        .isEqualTo(Arrays.stream(tips).map(tip -> tip / 10).toArray());
    assertThat(service.percentages(new double[0], new double[0])).isEmpty();

    UdfException failure =
        failure(() -> service.percentages(new double[] {8, -3}, new double[] {1, 1}));
    assertThat(failure.kind()).isEqualTo(UdfException.Kind.FUNCTION);
    assertThat(failure.errorClass()).contains("ValueError");
    assertThat(failure.getMessage())
        .contains("A fare must be positive, not -3.0", "in tip_percent");

    assertThat(service.percentages(new double[] {12}, new double[] {3})).containsExactly(25);
    assertThat(Census.processes()).anyMatch(process -> process.contains("udf_worker.py"));

    Swapper.find(context, APPLICATION).stop();

    // Sooner than the idle time, after which they would go anyway.
    eventually(() -> assertThat(Census.processes()).isEmpty());
  }

  private Tips configuredService() throws IOException {
    String environment = System.getenv("VIRTUAL_ENV");
    assertThat(environment)
        .as("VIRTUAL_ENV. Run bin/test, or pass -DexcludedGroups=" + NeedsPython.class.getName())
        .isNotEmpty();
    Path folder = Files.createDirectories(context.getDataFile("specifications").toPath());
    Files.writeString(
        folder.resolve("python.json"),
        Files.readString(Path.of("../../examples/vectors/python.json"))
            .replace("python3", environment + "/bin/python")
            .replaceFirst("/opt/.*\\.py", quoteReplacement(System.getProperty("python.worker"))));
    configure("io.udfdispatch.specifications", Map.of("specificationDirectory", folder.toString()));
    SpecificationCatalog catalog =
        context.getService(context.getServiceReference(SpecificationCatalog.class));
    eventually(() -> assertThat(catalog.names()).containsExactly("python"));
    return context.getService(context.getServiceReference(Tips.class));
  }

  /** The packages that a bundle is wired to, by their exporters. */
  private Map<String, Set<Object>> imports(String name) {
    String packages = PackageNamespace.PACKAGE_NAMESPACE;
    return Swapper.find(context, name).adapt(BundleWiring.class).getRequiredWires(packages).stream()
        .collect(
            groupingBy(
                wire -> wire.getProvider().getSymbolicName(),
                mapping(wire -> wire.getCapability().getAttributes().get(packages), toSet())));
  }
}

package io.udfdispatch.embedded;

import static io.udfdispatch.fixtures.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.udfdispatch.api.Command;
import io.udfdispatch.api.FactoryInfo;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.fixtures.Census;
import io.udfdispatch.supervisor.Supervisor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PlatformIT {
  private static final Udf UDF = Udf.builder("none", new byte[0]).name("probe").build();
  private static final WorkerSpecification EXITS =
      WorkerSpecification.builder()
          .runner(Command.of("sh", "-c", "echo no luck at $3; exit 7"))
          .build();

  @Test
  void startsWithTheDefaultDispatcherAndReadsSpecifications() {
    try (Platform platform = Platform.start()) {
      WorkerSpecification specification =
          platform
              .specificationReader()
              .parse(
                  """
                  {"capabilities": {"supportedDataFormats": ["ARROW"],
                                    "supportedCommunicationPatterns": ["BIDIRECTIONAL_STREAMING"]},
                   "direct": {"runner": {"command": ["w"]}, "properties": {"connection": {"tcp": {}}}}}
                  """);

      assertThat(platform.manager().explain(specification).chosen().map(FactoryInfo::name))
          .contains("grpc-direct");
    }
  }

  @Test
  void aSettingChangesWhileItRuns() {
    Platform platform = Platform.builder().set("maxPayloadBytes", 100).start();
    try (platform) {
      Udf large = Udf.builder("none", new byte[50]).build();
      platform.set("maxPayloadBytes", 10);
      platform.set("drainTimeMillis", 1);
      assertThatThrownBy(() -> platform.set("maxPayloadBytes", "many"))
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContaining("maxPayloadBytes");
      assertThatThrownBy(() -> platform.set("nothing", true)).hasMessageContaining("no setting");

      assertThatThrownBy(() -> platform.manager().open(EXITS, WorkerScope.DEFAULT, large))
          .hasMessageContaining("maxPayloadBytes");
    }
    assertThatThrownBy(() -> platform.set("maxWorkers", 1))
        .isInstanceOf(IllegalStateException.class);
  }

  @Test
  void closeLeavesNoThreadProcessOrFile() throws IOException {
    List<Path> before = ourTempFiles();
    Set<Thread> threadsBefore = Thread.getAllStackTraces().keySet();
    Platform platform = Platform.start();
    UdfException failure =
        catchThrowableOfType(
            UdfException.class, () -> platform.manager().open(EXITS, WorkerScope.DEFAULT, UDF));
    Path socket = Path.of(failure.lastOutput().substring("no luck at ".length()));
    assertThat(ourTempFiles()).isNotEqualTo(before);

    platform.close();
    platform.close();

    assertThatThrownBy(platform::specificationCatalog).isInstanceOf(IllegalStateException.class);
    assertThat(Census.threads()).isEmpty();
    // Felix's last threads end just after it has said that it stopped. The JDK keeps its reapers.
    await()
        .untilAsserted(
            () ->
                assertThat(Thread.getAllStackTraces().keySet())
                    .filteredOn(thread -> !threadsBefore.contains(thread))
                    .extracting(Thread::getName)
                    .allMatch(name -> name.matches("process reaper.*|awaitility.*")));
    assertThat(socket).hasFileName("w.sock");
    assertThat(socket.getParent()).doesNotExist();
    assertThat(Census.processes()).isEmpty();
    assertThat(ourTempFiles()).isEqualTo(before);
    assertThatThrownBy(() -> platform.manager().open(EXITS, WorkerScope.DEFAULT, UDF))
        .isInstanceOfSatisfying(
            UdfException.class, e -> assertThat(e.kind()).isEqualTo(Kind.UNAVAILABLE));
  }

  @Test
  void anInterruptNeitherCutsStartNorCloseShort() {
    Thread.currentThread().interrupt();
    try (Platform platform = Platform.start()) {
      assertThat(platform.manager().snapshot().factories()).isNotEmpty();
    }

    assertThat(Thread.interrupted()).isTrue();
    assertThat(Census.threads()).isEmpty();
  }

  @Test
  void noThreadOfAnOpenPlatformKeepsTheJvmAlive() {
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    try (Platform platform = Platform.start()) {
      assertThatThrownBy(() -> platform.manager().open(EXITS, WorkerScope.DEFAULT, UDF))
          .isInstanceOf(UdfException.class);

      assertThat(Thread.getAllStackTraces().keySet())
          .filteredOn(thread -> !before.contains(thread))
          .isNotEmpty()
          .allMatch(Thread::isDaemon);
    }
  }

  @Test
  void aServiceIsAtHandOnlyIfItsPackageIsShared() {
    try (Platform sharing = Platform.builder().share(Supervisor.class).start();
        Platform plain = Platform.start()) {
      assertThat(sharing.service(Supervisor.class)).isInstanceOf(Supervisor.class);
      assertThatThrownBy(() -> sharing.manager().open(EXITS, WorkerScope.DEFAULT, UDF))
          .hasMessageContaining("exited with code 7");
      assertThatThrownBy(() -> plain.service(Supervisor.class))
          .hasMessageContainingAll("Supervisor", "share");
    }
  }

  @Test
  void aPackageThatNoBundleExportsCannotBeShared() {
    assertThatThrownBy(() -> Platform.builder().share(Test.class).start())
        .hasMessageContaining("No bundle exports the package org.junit.jupiter.api");
    assertThat(Census.threads()).isEmpty();
  }

  @Test
  void settingsReachBothTheManagerAndTheSupervisor() {
    WorkerSpecification prints =
        WorkerSpecification.builder()
            .runner(Command.of("sh", "-c", "echo ${HOME:-homeless}"))
            .build();
    Udf large = Udf.builder("none", new byte[11]).build();
    try (Platform platform =
        Platform.builder()
            .set("maxPayloadBytes", 10)
            .set("inheritEnvironment", false)
            .set("passedVariables", List.of("PATH"))
            .set("socketDirectory", "/tmp")
            .start()) {
      assertThatThrownBy(() -> platform.manager().open(prints, WorkerScope.DEFAULT, large))
          .hasMessageContaining("limit of 10 bytes");
      assertThatThrownBy(() -> platform.manager().open(prints, WorkerScope.DEFAULT, UDF))
          .hasMessageEndingWith("homeless");
    }
  }

  @Test
  void aWrongSettingIsRefusedByName() throws IOException {
    List<Path> before = ourTempFiles();

    Map.of(
            Platform.builder().set("maxWorker", 8),
                "There is no setting maxWorker. The settings are cancelTimeoutMillis,",
            Platform.builder().set("maxWorkers", 0),
                "The setting maxWorkers must be at least 1, not 0.",
            Platform.builder().set("idleTimeMillis", -1),
                "The setting idleTimeMillis must be at least 0, not -1.",
            Platform.builder().set("maxWorkers", (1L << 32) + 1),
                "The setting maxWorkers must be at most",
            Platform.builder().set("maxWorkers", "many"),
                "The setting maxWorkers must be a whole number")
        .forEach(
            (builder, message) ->
                assertThatThrownBy(builder::start)
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageStartingWith(message));

    assertThat(Census.threads()).isEmpty();
    assertThat(ourTempFiles()).isEqualTo(before);
  }

  @Test
  void aSystemPropertyIsASettingThatTheApplicationsOwnOutranks() {
    System.setProperty("udf.maxWorkers", "none");
    try {
      assertThatThrownBy(Platform::start).hasMessageStartingWith("The setting maxWorkers must");
      Platform.builder().set("maxWorkers", 2).start().close();
    } finally {
      System.clearProperty("udf.maxWorkers");
    }
  }

  @Test
  void namedSpecificationsComeFromTheGivenFolder() {
    try (Platform platform =
        Platform.builder().set("specificationDirectory", "../../examples/worker").start()) {
      assertThat(platform.specificationCatalog().get("worker").properties())
          .containsEntry("transport", "stdio");
    }
  }

  @Test
  void twoPlatformsAreIndependent() {
    try (Platform kept = Platform.start()) {
      Platform.start().close();

      assertThatThrownBy(() -> kept.manager().open(EXITS, WorkerScope.DEFAULT, UDF))
          .hasMessageContaining("exited with code 7");
    }
  }

  private static List<Path> ourTempFiles() throws IOException {
    try (Stream<Path> files = Files.list(Path.of(System.getProperty("java.io.tmpdir")))) {
      return files
          .filter(file -> file.getFileName().toString().startsWith("udf-"))
          .sorted()
          .toList();
    }
  }
}

package io.udfdispatch.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.Udf;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.fixtures.Census;
import io.udfdispatch.fixtures.TestJar;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.osgi.framework.Constants;

/** The suite can fail: each defect is caught, by a message that names the promise and the deed. */
class BrokenDispatchersIT {
  private static Path jar;
  private static Defect defect;

  /** The suite, as an author would set it up. Only the test below runs it. */
  static final class Sabotaged extends JavaWorkerContract {
    @Override
    protected Path bundle() {
      return jar;
    }

    @Override
    protected WorkerSpecification specification() {
      return javaWorker()
          .property(WorkerSpecification.TRANSPORT, "stdio")
          .property(WorkerSpecification.DISPATCHER, "saboteur")
          .property(Saboteur.DEFECT, defect.name())
          .build();
    }

    /** These are found by waiting in vain. */
    @Override
    protected Duration patience() {
      return switch (defect) {
        case SWALLOWS_CANCEL, KEEPS_ITS_WORKERS, LEAVES_A_THREAD -> Duration.ofSeconds(3);
        default -> super.patience();
      };
    }

    @Override
    Duration timeLimit() {
      return defect == Defect.BLOCKS_IN_OPEN ? Duration.ofSeconds(5) : super.timeLimit();
    }

    @Override
    protected Udf.Builder function(Behaviour behaviour) {
      return super.function(behaviour)
          .progressTimeout(super.patience())
          .cancelTimeout(Duration.ofSeconds(defect == Defect.SWALLOWS_CANCEL ? 5 : 30));
    }
  }

  @BeforeAll
  static void buildBundle(@TempDir Path folder) throws IOException {
    jar =
        TestJar.bundle("saboteur")
            .header(Constants.BUNDLE_ACTIVATOR, Saboteur.class.getName())
            .header(
                Constants.IMPORT_PACKAGE,
                "io.udfdispatch.api,io.udfdispatch.spi,org.osgi.framework")
            .classes(Saboteur.class.getNestMembers())
            .classes(SabotagedStream.class.getNestMembers())
            .classes(Defect.class)
            .write(folder.resolve("saboteur.jar"));
  }

  @AfterEach
  void endForgottenThreads() {
    Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().equals(Saboteur.THREAD))
        .forEach(Thread::interrupt);
  }

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          DROPS_A_BATCH,      batchesArriveWholeAndInOrder,     every batch once,    500500 came where 499499 was due
          REUSES_ITS_BUFFER,  aLentBatchOutlivesEverythingElse, until it is released, came where
          READS_AHEAD,        aSlowReaderHoldsBackTheWorker,    ahead of request(),  MiB that nobody reads
          REPORTS_SENT_EARLY, aSlowWorkerHoldsBackTheCaller,    onSent is called,    MiB that nobody reads
          SWALLOWS_CANCEL,    aCancelInMidStreamIsAnswered,     with Cancelled,      the answer to Cancel
          MIXES_SCOPES,       scopesAreKeptApartOrRefused,      two scopes,          has served both scopes
          KEEPS_ITS_WORKERS,  aReleaseEndsTheScopesOwnWorkers,  ends the workers,    bin/java
          LEAVES_A_THREAD,    nothingOutlivesThePlatform,       all its threads,     forgotten
          LEAVES_A_THREAD,    anUpdateInPlaceLetsSessionsFinish, the old classes,    still held
          BLOCKS_IN_OPEN,     anOversizedBatchIsRefused,        with LIMIT,          Saboteur$Dispatcher.open
          THROWS_IN_CLOSE,    anOversizedBatchIsRefused,        nor throws,          Cannot close
          """)
  void aDefectIsCaught(Defect given, String test, String promise, String seen) {
    defect = given;
    SummaryGeneratingListener results = new SummaryGeneratingListener();

    LauncherFactory.create()
        .execute(
            LauncherDiscoveryRequestBuilder.request()
                .selectors(DiscoverySelectors.selectMethod(Sabotaged.class, test, Rig.class))
                .build(),
            results);

    assertThat(results.getSummary().getFailures())
        .singleElement()
        .satisfies(
            failure ->
                assertThat(failure.getException().getMessage())
                    .containsSubsequence("Broken promise: ", promise, "Seen: ", seen));
    assertThat(Census.processes()).isEmpty();
  }
}

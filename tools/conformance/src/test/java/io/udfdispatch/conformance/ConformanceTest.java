package io.udfdispatch.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.udfdispatch.api.Udf;
import io.udfdispatch.api.WorkerSpecification.Connection;
import io.udfdispatch.conformance.Conformance.Result;
import io.udfdispatch.conformance.Conformance.Status;
import io.udfdispatch.conformance.rules.Defect;
import io.udfdispatch.conformance.rules.TestWorkers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class ConformanceTest {
  private final List<String> lines = new ArrayList<>();
  private Consumer<String> reader = lines::add;

  @Test
  void aDeathIsReportedWithItsEvidenceAndTheNextRuleGetsAFreshWorker() throws Exception {
    Result result =
        check(TestWorkers.ECHO, List.of("empty-batch", "heartbeat"), Defect.DIES_ON_EMPTY_BATCH);

    assertThat(result)
        .isEqualTo(new Result(Status.BROKEN, "2 passed, 1 failed, 0 warned, 0 skipped"));
    assertThat(String.join("\n", lines))
        .matches(
            """
            PASS  MUST    echo  .*
            FAIL  MUST    empty-batch  .*
                  sent:     Init, DataRequest with no rows, .*, Finish
                  expected: the rows that were sent, then FinishResponse without an error
                  received: InitResponse, gRPC status .*
                  process:  The worker exited with code 3.
                  output:   Segmentation fault
                            in frame 7
            PASS  MUST    heartbeat  .*""");
  }

  @Test
  void aBrokenShouldOnlyWarnsAndASkipSaysWhy() throws Exception {
    Result result =
        check(TestWorkers.ECHO, List.of("version-unset", "tcp-token"), Defect.NEEDS_VERSION);

    assertThat(result)
        .isEqualTo(new Result(Status.CONFORMS, "1 passed, 0 failed, 1 warned, 1 skipped"));
    assertThat(lines)
        .anyMatch(line -> line.startsWith("WARN  SHOULD  version-unset"))
        .anyMatch(line -> line.matches("SKIP  SHOULD  tcp-token .*\\(skipped: it takes TCP\\)"));
  }

  @Test
  void aRuleOfFramesThatIsAskedOfAGrpcWorkerIsSkipped() throws Exception {
    check(TestWorkers.ECHO, List.of("reset"));

    assertThat(lines).last().asString().matches("SKIP .* reset .*it takes transport=stdio\\)");
  }

  @Test
  void aPayloadThatDoesNotLoadGivesOneMessageWithTheWorkersWholeText() throws Exception {
    Result result = check(Udf.builder("cobol", new byte[3]).name("f.cob").build(), List.of());

    assertThat(result.status()).isEqualTo(Status.UNFIT_PAYLOAD);
    assertThat(result.message()).startsWith("f.cob does not load: No such format:\ncobol\n");
    assertThat(lines).isEmpty();
  }

  @Test
  void aPayloadThatDoesNotEchoGivesOneMessage() throws Exception {
    Result result = check(TestWorkers.ECHO, List.of(), Defect.NULLS_BECOME_TEXT);

    assertThat(result.status()).isEqualTo(Status.UNFIT_PAYLOAD);
    assertThat(result.message()).startsWith("echo.txt does not echo: row 5 came back as \"\"");
    assertThat(lines).isEmpty();
  }

  @Test
  void aWorkerThatBreaksThePlainestSessionFailsOnce() throws Exception {
    Result result = check(TestWorkers.ECHO, List.of(), Defect.TWO_INIT_RESPONSES);

    assertThat(result.status()).isEqualTo(Status.BROKEN);
    assertThat(result.message()).contains("no other rule was tried");
    assertThat(lines).hasSize(4).first().asString().startsWith("FAIL  MUST    echo");
  }

  @Test
  void anInterruptEndsTheCheckWithoutAFindingAndClosesTheWorker() {
    reader = reader.andThen(line -> Thread.currentThread().interrupt());

    assertThatThrownBy(() -> check(TestWorkers.ECHO, List.of()))
        .isInstanceOf(InterruptedException.class);
    assertThat(lines).hasSize(1);
  }

  @Test
  void anUnknownRuleIsRefusedWithTheKnownOnes() {
    assertThatThrownBy(() -> new Conformance(List.of("ordre"), Duration.ofSeconds(1)))
        .hasMessageContainingAll("no rule 'ordre'", "echo, order");
  }

  private Result check(Udf echo, List<String> rules, Defect... defects) throws Exception {
    TestWorkers workers =
        new TestWorkers(Connection.UNIX_DOMAIN_SOCKET, TestWorkers.Style.STRICT, defects);
    try {
      return new Conformance(rules, TestWorkers.TIMEOUTS)
          .check(workers, TestWorkers.specification(true, true), echo, reader);
    } finally {
      workers.close();
    }
  }
}

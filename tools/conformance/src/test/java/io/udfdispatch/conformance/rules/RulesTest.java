package io.udfdispatch.conformance.rules;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.udfdispatch.api.Udf;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.api.WorkerSpecification.Connection;
import io.udfdispatch.conformance.rules.Finding.Verdict;
import io.udfdispatch.conformance.rules.TestWorkers.Style;
import io.udfdispatch.conformance.wire.Launcher;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class RulesTest {
  private static final WorkerSpecification SHARED = TestWorkers.specification(true, true);
  private static final WorkerSpecification FRAMED = framed(SHARED);
  private static final List<Rule> OF_GRPC =
      Rule.all().stream().filter(rule -> !rule.isAboutFrames()).toList();

  /** Loading gRPC, the frames and Arrow must not count against a test with a short time limit. */
  @BeforeAll
  static void warmUp() throws Exception {
    try (TestWorkers workers = new TestWorkers(Connection.TCP, Style.STRICT)) {
      run(workers, SHARED, TestWorkers.ECHO, TestWorkers.TIMEOUTS, List.of(Rule.echo()));
    }
    try (TestWorkers workers = new TestWorkers(Style.STRICT)) {
      run(workers, FRAMED, TestWorkers.ECHO, TestWorkers.TIMEOUTS, List.of(Rule.echo()));
    }
  }

  @Test
  void everyRuleHasADefectThatBreaksIt() {
    assertThat(
            Stream.concat(
                    Stream.of(Defect.values()).map(defect -> defect.rule),
                    Stream.of(FrameDefect.values()).map(defect -> defect.rule))
                .distinct())
        .containsExactlyInAnyOrderElementsOf(Rule.all().stream().map(Rule::name).toList());
  }

  @Test
  void theManualHasEveryRuleAsItIs() throws IOException {
    assertThat(Files.readAllLines(Path.of("../../docs/check.md")))
        .filteredOn(line -> line.matches("\\| `.*` \\| (MUST|SHOULD) \\|.*"))
        .containsExactlyElementsOf(
            Rule.all().stream()
                .map(rule -> "| `%s` | %s | %s |".formatted(rule, rule.level(), rule.statement()))
                .toList());
  }

  @ParameterizedTest
  @EnumSource
  void aDefectIsFoundByItsRule(Defect defect) throws Exception {
    assumeTrue(!defect.rule.equals("tcp-ipv6") || hasIpv6(), "This machine has no ::1.");
    Rule rule = rule(defect.rule);
    try (TestWorkers workers = new TestWorkers(Connection.TCP, Style.STRICT, defect)) {
      assertBroken(
          run(workers, SHARED, TestWorkers.ECHO, defect.timing.timeouts, List.of(rule)).get(0),
          rule.level() == Rule.Level.MUST && defect != Defect.DIES_AFTER_A_SESSION,
          defect.evidence);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aDefectInFramesIsFoundByItsRule(FrameDefect defect) throws Exception {
    Rule rule = rule(defect.rule);
    try (TestWorkers workers = new TestWorkers(Style.STRICT, defect)) {
      assertBroken(
          run(workers, FRAMED, TestWorkers.ECHO, defect.timing.timeouts, List.of(rule)).get(0),
          rule.level() == Rule.Level.MUST,
          defect.evidence);
    }
  }

  @Test
  void aBrokenFrameFailsEvenUnderAShould() throws Exception {
    try (TestWorkers workers = new TestWorkers(Style.STRICT, FrameDefect.END_WITH_A_BODY)) {
      List<Rule> should = List.of(rule("version-unset"));
      Timeouts timeouts = Defect.Timing.UNASKED.timeouts;
      assertBroken(
          run(workers, FRAMED, TestWorkers.ECHO, timeouts, should).get(0),
          true,
          "a body of the right size");
    }
  }

  @Test
  void anEndThatWaitsForTheHostsBreaksNoMust() throws Exception {
    List<Rule> rules =
        Stream.of("finish-closes", "cancel-closes", "late-frames").map(RulesTest::rule).toList();
    try (TestWorkers workers = new TestWorkers(Style.STRICT, FrameDefect.END_WAITS_FOR_THE_HOST)) {
      assertThat(run(workers, FRAMED, TestWorkers.ECHO, TestWorkers.TIMEOUTS, rules))
          .allMatch(finding -> finding.verdict() == Verdict.PASS);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "STRICT, tcp-ipv6 tcp-token",
    "LENIENT, tcp-ipv6 tcp-token memory-echo memory-full memory-freed memory-ignored-freed"
  })
  void aSoundWorkerPassesEveryRuleInFrames(Style style, String skipped) throws Exception {
    try (TestWorkers workers = new TestWorkers(style)) {
      assertOnlySkipped(
          run(workers, FRAMED, TestWorkers.ECHO, TestWorkers.TIMEOUTS, Rule.all()),
          List.of(skipped.split(" ")));
    }
  }

  @Test
  void theRulesOfFramesOpenOneStreamInAWorkerThatPromisesNothing() throws Exception {
    WorkerSpecification modest = framed(TestWorkers.specification(false, false));
    List<Rule> rules = Rule.all().stream().filter(Rule::isAboutFrames).toList();
    try (TestWorkers workers = new TestWorkers(Style.STRICT)) {
      assertOnlySkipped(
          run(workers, modest, TestWorkers.ECHO, TestWorkers.TIMEOUTS, rules),
          List.of("late-frames", "memory-freed", "memory-ignored-freed"));
      assertThat(workers.launched).hasValue(rules.size() - 3);
      assertThat(workers.mostStreamsAtOnce).hasValue(1);
    }
  }

  @ParameterizedTest
  @CsvSource({"TCP, STRICT", "TCP, LENIENT", "UNIX_DOMAIN_SOCKET, STRICT"})
  void aSoundWorkerPassesEveryRule(Connection connection, Style style) throws Exception {
    List<String> unreachable =
        connection != Connection.TCP
            ? List.of("tcp-ipv6", "tcp-token")
            : hasIpv6() ? List.of() : List.of("tcp-ipv6");
    try (TestWorkers workers = new TestWorkers(connection, style)) {
      assertOnlySkipped(
          run(workers, SHARED, TestWorkers.ECHO, TestWorkers.TIMEOUTS, OF_GRPC), unreachable);
    }
  }

  @Test
  void aWorkerThatPromisesNothingGetsAProcessForEachRuleAndOneStreamInIt() throws Exception {
    WorkerSpecification modest = TestWorkers.specification(false, false);
    try (TestWorkers workers =
        new TestWorkers(Connection.UNIX_DOMAIN_SOCKET, Style.LENIENT, Defect.SERVES_ONCE)) {
      List<Finding> findings =
          run(workers, modest, TestWorkers.ECHO, TestWorkers.TIMEOUTS, OF_GRPC);

      List<String> needPromises =
          List.of(
              "reuse",
              "reuse-after-cancel",
              "reuse-after-error",
              "stream-dropped",
              "concurrent",
              "concurrent-cancel",
              "heartbeat-many-streams");
      assertOnlySkipped(
          findings,
          Stream.concat(needPromises.stream(), Stream.of("tcp-ipv6", "tcp-token")).toList());
      assertThat(workers.launched).hasValue(findings.size() - needPromises.size());
      assertThat(workers.mostStreamsAtOnce).hasValue(1);
    }
  }

  @Test
  void aWorkerThatIsOnlyReusedNeverHasTwoStreams() throws Exception {
    WorkerSpecification serial = TestWorkers.specification(true, false);
    try (TestWorkers workers = new TestWorkers(Connection.UNIX_DOMAIN_SOCKET, Style.LENIENT)) {
      assertOnlySkipped(
          run(workers, serial, TestWorkers.ECHO, TestWorkers.TIMEOUTS, OF_GRPC),
          List.of(
              "concurrent",
              "concurrent-cancel",
              "heartbeat-many-streams",
              "tcp-ipv6",
              "tcp-token"));
      assertThat(workers.mostStreamsAtOnce).hasValue(1);
      assertThat(workers.streams).hasValueGreaterThan(workers.launched.get());
    }
  }

  @ParameterizedTest
  @CsvSource({
    "0, payload-one-chunk payload-many-chunks payload-inline-and-chunks payload-last-awaited size-chunked crc-chunked",
    "5000000, payload-one-chunk"
  })
  void aPayloadOfAnySizeServes(int bytes, String skipped) throws Exception {
    Udf echo = Udf.builder(TestWorkers.FORMAT, new byte[bytes]).build();
    try (TestWorkers workers = new TestWorkers(Connection.UNIX_DOMAIN_SOCKET, Style.STRICT)) {
      assertOnlySkipped(
          run(workers, SHARED, echo, TestWorkers.TIMEOUTS, PayloadRules.all()),
          List.of(skipped.split(" ")));
    }
  }

  private static WorkerSpecification framed(WorkerSpecification worker) {
    return worker.toBuilder().property(WorkerSpecification.TRANSPORT, "stdio").build();
  }

  private static Rule rule(String name) {
    return Rule.all().stream().filter(each -> each.name().equals(name)).findAny().orElseThrow();
  }

  private static void assertBroken(Finding finding, boolean fails, String evidence) {
    assertThat(finding.verdict())
        .as(finding.toString())
        .isEqualTo(fails ? Verdict.FAIL : Verdict.WARN);
    assertThat(finding.details())
        .extracting(Finding.Detail::label)
        .startsWith("sent", "expected", "received");
    assertThat(finding.details())
        .map(detail -> detail.label() + ": " + detail.text())
        .anyMatch(text -> text.contains(evidence));
  }

  private static void assertOnlySkipped(List<Finding> findings, List<String> names) {
    assertThat(findings)
        .filteredOn(finding -> finding.verdict() != Verdict.PASS)
        .allMatch(finding -> finding.verdict() == Verdict.SKIP)
        .extracting(finding -> finding.rule().name())
        .containsExactlyInAnyOrderElementsOf(names);
  }

  private static List<Finding> run(
      Launcher workers, WorkerSpecification worker, Udf echo, Timeouts timeouts, List<Rule> rules)
      throws InterruptedException {
    List<Finding> findings = new ArrayList<>();
    try (RuleRunner runner = new RuleRunner(workers, worker, echo, timeouts)) {
      for (Rule rule : rules) {
        findings.add(runner.run(rule));
      }
    }
    return findings;
  }

  private static boolean hasIpv6() {
    try (ServerSocket context = new ServerSocket(0, 1, InetAddress.getByName("::1"))) {
      return context.isBound();
    } catch (IOException e) {
      return false;
    }
  }
}

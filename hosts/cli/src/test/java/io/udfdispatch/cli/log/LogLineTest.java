package io.udfdispatch.cli.log;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.OffsetDateTime;
import org.junit.jupiter.api.Test;
import org.slf4j.event.Level;

class LogLineTest {
  private static final OffsetDateTime TIME = OffsetDateTime.parse("2026-03-01T09:05:00+01:00");

  @Test
  void aWorkersLineStaysOneLineAndCannotDriveATerminal() {
    String printed = "[ab12 a\nb] \033[2J\u009b1m\r\u202e\u2028\tcafé";

    assertThat(LogLine.of(TIME, Level.INFO, "io.udfdispatch.worker.output", printed, null))
        .isEqualTo(
            "2026-03-01T09:05:00.000+01:00 INFO  worker.output: [ab12 a\\nb] \\x1b[2J\\x9b1m\\x0d#202e#2028    café"
                .replace("#", "\\u"));
  }

  @Test
  void wordsThatAreSpeltWithJoinersKeepThem() {
    assertThat(LogLine.of(TIME, Level.INFO, "com.acme", "a\u200cb\u200dc", null))
        .endsWith(": a\u200cb\u200dc");
  }

  @Test
  void onlyTheFirstLineOfAnEntryStartsAtTheMargin() {
    String forged = "\n2026-03-01T09:05:00.000+01:00 INFO  container: Stopped.";

    String entry = LogLine.of(TIME, Level.ERROR, "com.acme", "No" + forged, new Exception(forged));

    assertThat(entry).startsWith("2026-03-01T09:05:00.000+01:00 ERROR com.acme: No\n");
    assertThat(entry.lines().skip(1))
        .hasSizeGreaterThan(3)
        .allMatch(line -> line.startsWith("    "));
  }
}

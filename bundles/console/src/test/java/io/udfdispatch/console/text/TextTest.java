package io.udfdispatch.console.text;

import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.Command;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.support.text.Table;
import io.udfdispatch.support.text.Text;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TextTest {
  @Test
  void spellsOutWhateverCouldSteerATerminal() {
    assertThat(Text.line("a\u001b[2J\u009b1m\r\n\0\u007f\u202eb\u2028\ud800 é漢"))
        .isEqualTo("a\\x1b[2J\\x9b1m\\x0d\\n\\x00\\x7f\\u202eb\\u2028\\ud800 é漢");
    assertThat(Text.lines("one\r\n\ttwo\u0007\rthree")).isEqualTo("one\n    two\\x07\nthree");
  }

  @Test
  void cutsBetweenCharactersAndSaysSo() {
    assertThat(Text.start("😀".repeat(9), 5)).isEqualTo("😀😀...");
    assertThat(Text.start("😀".repeat(5), 5)).isEqualTo("😀".repeat(5));
    assertThat(Text.start("\0".repeat(3), 8)).isEqualTo("\\x00\\...");
    assertThat(Text.end("first\nsecond\n", 6)).isEqualTo("...second");
  }

  @Test
  void noNamedScopePassesForTheDefault() {
    assertThat(Scopes.name(WorkerScope.DEFAULT)).isEqualTo("(default)");
    assertThat(Scopes.name(WorkerScope.named("(default)"))).isEqualTo("\"(default)\"");
    assertThat(Scopes.name(WorkerScope.named(" "))).isEqualTo("\" \"");
  }

  @Test
  void alignsATableByWhatATerminalShows() {
    record Row(String scope, long bytes, String state) {}
    Table<Row> table =
        new Table<>(List.of(new Row("漢字", 1023, "a\nb"), new Row("pricing", 3 << 19, "")))
            .words("Scope", Row::scope)
            .amount("Memory", row -> Amounts.bytes(row.bytes()))
            .words("State", Row::state);
    assertThat(table.render())
        .isEqualTo(
            """
            SCOPE     MEMORY  STATE
            漢字      1023 B  a\\nb
            pricing  1.5 MiB""");
  }

  @Test
  void hidesInheritedValuesUnlessTheyArePlainlyHarmless(@TempDir Path home) {
    List<String> inherited =
        InheritedSecrets.among(
            Map.of(
                "ACME_SK", "/k3y+In/Base64",
                "DB_PASS", "sesame",
                "DATABASE_URL", "postgres://me:p4ss@word@db/main",
                "PEM", "first+line\r\nsecond+line",
                "HOME", home.toString(),
                "LANG", "en_US.UTF-8",
                "STAGE", "production"));
    WorkerSpecification specification =
        WorkerSpecification.builder()
            .runner(Command.of("worker", "--api-key=k-123456", "--password", "p-123456", "main.py"))
            .build();
    String harmless = home + "/main.py en_US.UTF-8 production";
    String secrets = "/k3y+In/Base64 sesame p4ss@word second+line k-123456 p-123456 ";
    assertThat(Secrets.hide(specification, inherited, secrets + harmless))
        .isEqualTo("(hidden) ".repeat(6) + harmless);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          DB       | jdbc:postgresql://db/x?user=u&password=Hunter2x&ssl=true | Hunter2x
          DB       | postgresql://postgres:Hunter%402@db/x                    | Hunter@2
          REPO     | https://ghp_abc123@host.test/x                           | ghp_abc123
          REPO     | https://ghp_abc123:x-oauth-basic@host.test/x             | ghp_abc123
          BLOB     | https://host.test/x?sv=1&sig=abc%2Bdef                   | abc+def
          DB       | Server=db;Password=two words;Database=postgres           | two words
          DB       | Server=db;PWD={semi;colon}                               | semi;colon
          DB       | host=db password=Hunter2x user=postgres                  | Hunter2x
          CONFIG   | {"user": "postgres", "key": "Hunter2x"}                  | Hunter2x
          HEADER   | Bearer abc.def-123                                       | abc.def-123
          DB_PW    | swordfish                                                | swordfish
          SMTP_PIN | 48291733                                                 | 48291733
          ANYTHING | swordfish                                                | swordfish
          """)
  void hidesACredentialThatIsQuotedAlone(String name, String value, String quoted) {
    WorkerSpecification specification =
        WorkerSpecification.builder().runner(Command.of("worker")).build();
    List<String> inherited = InheritedSecrets.among(Map.of(name, value));
    assertThat(Secrets.hide(specification, inherited, "postgres refused " + quoted))
        .isEqualTo("postgres refused (hidden)");
  }

  @Test
  void hidesEnvironmentValuesAndCredentialsWhereverTheyAreQuoted() {
    WorkerSpecification specification =
        WorkerSpecification.builder()
            .runner(
                Command.of("worker")
                    .withEnvironment(Map.of("A", "hunter2", "B", "hunter2-too", "C", "1")))
            .property("remote.tokenFile", "/etc/udf/token")
            .build();
    assertThat(Secrets.hide(specification, "1: hunter2-too hunter2 " + specification.properties()))
        .isEqualTo(
            "1: (hidden) (hidden) {remote.tokenFile=(hidden), transport=uds, worker=direct}");
  }
}

package io.udfdispatch.itests.console;

import static io.udfdispatch.fixtures.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.InputSource;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.fixtures.Numbers;
import io.udfdispatch.fixtures.Ports;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class ShellIT extends OnConsole {
  private static final List<String> COMMANDS =
      List.of(
          "dispatchers",
          "specifications",
          "explain",
          "workers",
          "sessions",
          "functions",
          "logs",
          "page",
          "settings",
          "cancel",
          "release",
          "set",
          "swap");
  private static final String CONTROL = "[\\p{Cc}\\p{Cf}&&[^\\n]]";

  @Test
  void everyCommandHasHelpAndRefusesMisuse() throws Exception {
    startWithShell();
    String manual = Files.readString(CHECKOUT.resolve("docs/operating.md"));
    assertThat(
            shell
                .run("help")
                .lines()
                .filter(line -> line.startsWith("udf:"))
                .map(line -> line.substring(4)))
        .containsExactlyInAnyOrderElementsOf(COMMANDS);
    for (String name : COMMANDS) {
      String help = shell.run("udf:" + name + " --help");
      assertThat(help).contains("Usage: udf:" + name);
      assertThat(help.lines()).as("Karaf cuts longer lines").allMatch(line -> line.length() < 80);
      assertThat(shell.run("help udf:" + name))
          .containsOnlyOnce(help.lines().findFirst().orElseThrow());
      assertThat(shell.refusal("udf:" + name + " --what"))
          .startsWith("There is no option --what. Usage: udf:" + name);
      assertThat(shell.refusal("udf:" + name + " a b c")).contains("one argument too many");
      assertThat(manual).contains("| `udf:" + name);
    }
    assertThat(shell.refusal("udf:cancel")).contains("missing");
    assertThat(shell.refusal("udf:cancel one")).contains("whole number");
    assertThat(shell.refusal("udf:cancel 99")).contains("no session 99");
    assertThat(shell.refusal("udf:release")).contains("Name the scope");
    assertThat(shell.refusal("udf:release ''")).contains("--default");
    assertThat(shell.refusal("udf:logs --failures")).contains("needs a value");
    // Gogo would like to read these as numbers and constants.
    for (String word : List.of("007", "12e45678", "1234567d", "null", "true")) {
      assertThat(shell.run("udf:workers " + word))
          .isEqualTo("The scope " + word + " has no workers.\n");
    }
    assertThat(shell.run("udf:workers -- --default")).contains("The scope --default");

    installed("io.udfdispatch.manager").stop();
    assertThat(shell.refusal("udf:workers")).contains("Start the bundle io.udfdispatch.manager");
    installed("io.udfdispatch.manager").start();
    assertThat(shell.run("udf:workers")).isEqualTo("There are no workers.\n");
  }

  @Test
  void showsAndSteersSessionsWithoutLettingThemSteerTheTerminal() throws Exception {
    startWithShell();
    WorkerScope hostile = WorkerScope.named("a\u001b[2J\nb");
    WorkerSession noisy =
        open(
            "python",
            hostile,
            "noisy",
            "print('\\x1b]0;title\\x07 key', os.environ['API_KEY'], flush=True)\nreturn batch");
    noisy.pull(InputSource.request(Numbers.batch(0, 1)));
    WorkerSession plain = open("python", WorkerScope.DEFAULT, "plain", ECHO);
    failure(() -> run("python", "pricing", "print('about to go', flush=True)\nos._exit(3)"));
    failure(
        () -> run("python", "pricing", "raise ValueError('\\x1b[31m' + os.environ['API_KEY'])"));

    // A caller may hear of its failure before the console does.
    eventually(() -> assertThat(shell.run("udf:logs pricing")).contains("WORKER_DIED", "FUNCTION"));
    assertThat(shell.run("udf:dispatchers"))
        .containsPattern("process +\\S+ +serving +1 +2  ")
        .containsPattern("grpc-direct +\\S+ +unused");
    String sessions = shell.run("udf:sessions");
    assertThat(sessions)
        .containsPattern(" 1  running  a\\\\x1b\\[2J\\\\nb  noisy +python +process")
        .doesNotContainPattern(CONTROL);
    assertThat(shell.run("udf:sessions --default")).contains("plain").doesNotContain("noisy");
    assertThat(shell.run("udf:workers"))
        .containsPattern("busy +\\(default\\) +python +process .* MiB")
        .doesNotContainPattern(CONTROL);

    String id = shell.run("udf:workers 'a\\x1b[2J\\nb'").lines().toList().get(1).split(" ")[0];
    eventually(
        () ->
            assertThat(shell.run("udf:logs " + id))
                .contains("  | \\x1b]0;title\\x07 key (hidden)")
                .doesNotContain("pricing"));
    assertThat(shell.run("udf:logs pricing"))
        .containsSubsequence(
            "WORKER_DIED: f on python, scope pricing",
            "  | about to go",
            "FUNCTION",
            "\\x1b[31m(hidden)",
            "  | Traceback")
        .doesNotContain(id);
    assertThat(shell.run("udf:logs --failures 1"))
        .contains("FUNCTION", id)
        .doesNotContain("WORKER_DIED", SECRET)
        .doesNotContainPattern(CONTROL);

    assertThat(shell.run("udf:cancel 2")).isEqualTo("Cancelled session 2.\n");
    assertThat(failure(() -> finish(plain)).summary()).contains("an operator");
    assertThat(shell.run("udf:release 'a\\x1b[2J\\nb'"))
        .contains("which had 1 session and 1 worker");
    assertThat(failure(() -> finish(noisy)).kind()).isEqualTo(Kind.CANCELLED);
    assertThat(shell.run("udf:release --default")).startsWith("Released the scope (default)");
    shell.run("udf:release pricing");
    eventually(() -> assertThat(shell.run("udf:workers")).isEqualTo("There are no workers.\n"));
  }

  @Test
  void explainsSpecificationsAndKeepsTheirSecrets() throws Exception {
    startWithShell();
    Path orphan =
        deploy(
            "orphan",
            "\"transport\": \"pigeon\", \"remote.tokenFile\": \"/etc/" + SECRET + ".txt\"");
    Path stale = deploy("stale", "");
    platform.specificationCatalog().get("stale");
    String valid = Files.readString(stale);
    Files.writeString(stale, "{");
    String variables = "{ \"API_KEY\": \"" + SECRET + "\" }";
    Files.writeString(
        folder.resolve("list.json"), valid.replace(variables, "[\"API_KEY=" + SECRET + "\"]"));
    Files.writeString(
        folder.resolve("text.json"), valid.replace(variables, "\"API_KEY=" + SECRET + "\""));
    Files.writeString(
        folder.resolve("nested.json"), valid.replace(variables, "{\"A\": " + variables + "}"));
    Files.writeString(folder.resolve("unquoted.json"), valid.replace('"' + SECRET + '"', SECRET));
    failure(() -> run("orphan", "a", ECHO));

    assertThat(shell.run("udf:specifications"))
        .containsPattern("python +valid +process")
        .containsPattern("orphan +valid +\\(none\\)")
        .containsPattern("stale +stale +grpc-direct")
        .containsPattern("list +invalid")
        .contains("Its earlier version stays in use.")
        .doesNotContain(SECRET);
    assertThat(shell.run("udf:explain python"))
        .startsWith("python gets process")
        .contains("does not match")
        .doesNotContain(SECRET);
    assertThat(shell.run("udf:explain " + orphan))
        .startsWith("No dispatcher takes")
        .contains("transport=pigeon", "tokenFile=(hidden)");
    assertThat(shell.run("udf:logs")).contains("NO_DISPATCHER").doesNotContain(SECRET);
    assertThat(getWithToken("/status.json").body()).contains("list.json").doesNotContain(SECRET);
    assertThat(shell.refusal("udf:explain " + folder.resolve("list.json")))
        .contains("list.json")
        .doesNotContain(SECRET);
    assertThat(shell.refusal("udf:explain pyton"))
        .contains("no specification named pyton", "python");
    assertThat(shell.refusal("udf:explain " + folder)).contains("There is no file");
  }

  @Test
  void setsOnlyWhatWouldBeTakenAndKeepsTheRest() throws Exception {
    startWithShell();
    WorkerSession open = open("python", WorkerScope.DEFAULT, "f", ECHO);
    assertThat(shell.run("udf:set maxWorkers 012")).isEqualTo("maxWorkers is now 12. It was 64.\n");
    assertThat(shell.run("udf:set passedVariables 'PATH, HOME'"))
        .startsWith("passedVariables is now PATH,HOME.");
    assertThat(shell.run("udf:set inheritEnvironment FALSE"))
        .startsWith("inheritEnvironment is now false.");
    assertThat(shell.run("udf:set passedVariables ''"))
        .startsWith("passedVariables is now (empty).");
    assertThat(shell.refusal("udf:set maxWorkers -1")).contains("maxWorkers must be");
    assertThat(shell.refusal("udf:set maxWorkerz 1")).contains("no setting maxWorkerz");
    assertThat(shell.refusal("udf:set consoleAddress example.com"))
        .contains("consoleAddress must be an IP address");
    assertThat(shell.refusal("udf:set consoleHostNames a:80")).contains("consoleHostNames must");
    assertThat(shell.run("udf:settings maxworkers"))
        .containsPattern("supervisor +maxWorkers +\\* +12 +64\n")
        .doesNotContain("consolePort", "Refused");
    finish(open);

    try (ServerSocket taken = listen(0)) {
      int other = taken.getLocalPort();
      assertThat(shell.refusal("udf:set consolePort " + other))
          .contains(":" + other, "Choose another consolePort");
      // As an edit of a file would, past the command's check.
      shell.run("udf:set unhealthyAfterFailures 9");
      shell.run(
          """
          admin = $.context service ($.context serviceReference org.osgi.service.cm.ConfigurationAdmin)
          stored = $admin getConfiguration %s '?'
          values = $stored getProperties
          $values put consolePort %d
          $stored update $values
          """
              .formatted(CONSOLE, other));
      eventually(
          () ->
              assertThat(shell.run("udf:settings console"))
                  .contains("Refused:", "It stays on 127.0.0.1:" + port));
      assertThat(shell.run("udf:settings consolePort"))
          .containsPattern("consolePort +\\* +" + port);
      assertThat(getWithToken("/status.json").body()).contains("Choose another consolePort");
    }
    int old = port;
    port = Ports.claim();
    shell.run("udf:set consolePort " + port);
    assertThat(get("/health").status()).isEqualTo(200);
    listen(old).close();
    assertThat(shell.run("udf:page")).startsWith(url("/?token="));
    shell.run("udf:set consolePort 0");
    assertThat(shell.refusal("udf:page")).contains("no port");
    await().ignoreExceptions().untilAsserted(() -> listen(port).close());

    installed("org.apache.felix.configadmin").stop();
    assertThat(shell.refusal("udf:set maxWorkers 3")).contains("no Config Admin", "udf.maxWorkers");
  }
}

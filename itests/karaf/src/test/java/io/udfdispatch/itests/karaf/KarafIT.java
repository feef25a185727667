package io.udfdispatch.itests.karaf;

import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.abort;

import io.udfdispatch.fixtures.Census;
import java.io.IOException;
import java.net.ConnectException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;

/**
 * An operator follows docs/deploying.md on one Karaf, from the install to the uninstall. Each step
 * builds on those before it, so read the first failure.
 */
@Tag("python")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class KarafIT {
  private static final int NEWEST_JAVA = 23;
  private static final boolean LINUX = System.getProperty("os.name").equals("Linux");
  private static final LaterRelease SWAPPED = LaterRelease.after(1);
  private static final LaterRelease UPGRADED = LaterRelease.after(2);

  /** Open from the first call until the swap, so every step between shows that it fails none. */
  private static final String STEADY = "steady";

  /**
   * Karaf's and the JDK's pools, whose threads come and go. Spark's library also starts a cleaner,
   * which lasts while Karaf's histories of logs and events hold a shuffle command's failure.
   */
  private static final Pattern POOLED =
      Pattern.compile(
          "(session-|pipe-|job controller|Thread-|activator-|downloader-|features-|FelixResolver"
              + "|EventAdmin|JMX OSGi |RMI |sshd-|process reaper|Cleaner-).*");

  private Karaf karaf;
  private Shell shell;
  private Application application;
  private int port;
  private List<String> stockThreads;

  @BeforeAll
  void boot() throws IOException {
    if (Runtime.version().feature() > NEWEST_JAVA) {
      String notice = "*** SKIPPED the tests in Karaf: it needs Java 17 to " + NEWEST_JAVA + " ***";
      System.err.println(notice);
      abort(notice);
    }
    karaf = new Karaf();
    karaf.start(Manual.code("JVM flags", "sh"));
    shell = karaf.shell("admin");
    port = Karaf.freePort();
    Files.writeString(settingsFile("console"), "consolePort = " + port + "\n");
    // As release 1.0.0 left it, before there was udf:page.
    Files.writeString(
        karaf.home().resolve("etc/org.apache.karaf.command.acl.udf.cfg"),
        """
        cancel = manager, admin
        release = manager, admin
        logs = manager, admin
        set = admin
        swap = admin
        explain = admin
        """);
    eventually(
        () ->
            assertThat(shell.run("config:list")).contains("consolePort = " + port, "swap = admin"));
  }

  private String pageToken() {
    return Manual.matches("token=(\\w+)", shell.run("udf:page")).get(0);
  }

  @AfterAll
  void stop() throws IOException {
    if (karaf != null) {
      karaf.close();
    }
  }

  @Test
  @Order(1)
  void twoCommandsInstallItOfflineAndTheKarStartsNothing() {
    List<String> commands = Manual.commands("Install");
    assertThat(commands).hasSize(2);

    shell.run(commands.get(0));
    assertThat(bundles()).isEmpty();
    // As late as can be, since Karaf's own bundles go on starting after its shell answers.
    stockThreads = threads();
    shell.run(commands.get(1));

    assertThat(bundles())
        .containsExactlyInAnyOrderElementsOf(
            active(Build.BUNDLE_VERSION, "api protocol supervisor manager grpc"));
  }

  @Test
  @Order(2)
  void theExampleRunsOnThePythonWorkerThatItsSpecificationNames() throws Exception {
    String environment = System.getenv("VIRTUAL_ENV");
    assertThat(environment)
        .as("VIRTUAL_ENV. Run bin/test, or pass -DexcludedGroups=python")
        .isNotEmpty();
    karaf.runInHome(
        Manual.script("Workers and named specifications")
            .replace("python3", environment + "/bin/python"));

    Manual.commands("The example on vectors").forEach(shell::run);
    application = new Application(shell, karaf.folder);

    assertThat(shell.run("caller:tip 8 1")).isEqualTo("12.5");
    assertThat(shell.refused("caller:tip -3 1")).contains("A fare must be positive");
    assertThat(karaf.descendants())
        .anyMatch(worker -> worker.info().commandLine().orElse("").contains("udf/python/"));
    assertThat(application.open(STEADY, "python"))
        .endsWith("Unix socket, native " + (LINUX ? "epoll" : "kqueue"));
    eventually(() -> assertThat(karaf.log()).contains("echoing 3 rows"));
  }

  @Test
  @Order(3)
  void laterFeaturesOpenThePageAndRestartNothing() throws Exception {
    assertThatThrownBy(() -> Page.get(port, "/")).isInstanceOf(ConnectException.class);
    int logged = karaf.log().length();

    shell.run("feature:install udf-dispatch-console");
    shell.run("feature:install udf-dispatch-process udf-dispatch-sandbox");

    assertThat(karaf.log().substring(logged))
        .contains("Starting bundles")
        .doesNotContain("Stopping bundles", "Refreshing bundles");
    application.assertAnswers(STEADY);
    eventually(() -> assertThat(Page.get(port, "/health")).startsWith("ok"));
    assertThatThrownBy(() -> Page.get(port, "/")).hasMessageContaining("401");
    assertThat(Page.get(port, "/?token=" + pageToken())).contains("UDF Dispatch");
    assertThat(Page.get(port, "/metrics"))
        .contains("udf_sessions_open{dispatcher=\"grpc-direct\",state=\"running\"} 1");

    String python = Files.readString(specification("python"));
    Files.writeString(
        specification("piped"),
        python.replaceFirst("\\{", "{ \"properties\": { \"transport\": \"stdio\" },"));
    assertThat(application.open("piped", "piped")).startsWith("process ");
    assertThat(application.finish("piped")).isEqualTo("FINISHED");

    Manual.commands("The example application").forEach(shell::run);
    assertThat(shell.run("caller:score acme 1000")).isEqualTo("0.5");
    assertThat(shell.run("udf:functions")).containsPattern("scorer.py:Scorer +1 +0 +0");
  }

  @Test
  @Order(4)
  void theCommandsShowWhatRuns() throws Exception {
    Files.writeString(specification("torn"), "{");

    assertThat(shell.run("udf:dispatchers"))
        .containsPattern("grpc-direct +\\S+ +serving")
        .contains("grpc-remote", "process", "sandbox");
    assertThat(shell.run("udf:specifications"))
        .containsPattern("python +valid +grpc-direct")
        .containsPattern("torn +invalid");
    assertThat(shell.run("udf:explain piped")).startsWith("piped gets process");
    assertThat(shell.run("udf:sessions")).containsPattern("running +steady +echo +python");
    assertThat(karaf.descendants()).extracting(ProcessHandle::pid).contains(workerOf(STEADY));
    assertThat(shell.run("udf:logs " + STEADY)).contains("echoing 3 rows");
    assertThat(shell.run("udf:workers | grep example-tips"))
        .contains("idle")
        .doesNotContain(STEADY);
    assertThat(shell.refused("udf:explain nobody")).contains("no specification named nobody");
  }

  @Test
  @Order(5)
  void eachCommandHasHelp() {
    String commands =
        "dispatchers specifications explain workers sessions functions logs settings set cancel release swap";
    for (String command : commands.split(" ")) {
      // Plain "help" is this one behind a pager, which needs a terminal.
      assertThat(shell.run("*:help udf:" + command)).contains("Usage: udf:" + command);
    }
  }

  @Test
  @Order(6)
  void settingsChangeLiveAndABadValueLeavesTheOldOne() throws Exception {
    Manual.commands("Settings").forEach(shell::run);
    Files.writeString(settingsFile("manager"), "\nmaxUnusedDispatchers = 9\n", APPEND);

    awaitSetting("maxWorkers", "16");
    awaitSetting("maxWorkersPerScope", "4");
    awaitSetting("maxUnusedDispatchers", "9");
    eventually(
        () ->
            assertThat(settingsFile("supervisor"))
                .content()
                .contains("maxWorkers = 16", "maxWorkersPerScope = 4"));

    assertThat(shell.refused("udf:set maxWorkers -1")).contains("maxWorkers must be at least 1");
    shell.run("config:property-set -p io.udfdispatch.supervisor maxWorkers many");

    String refusal = "maxWorkers .*many.* It stays 16";
    eventually(() -> assertThat(shell.run("udf:settings")).containsPattern(refusal));
    assertThat(karaf.log()).containsPattern(refusal);
    awaitSetting("maxWorkers", "16");
    application.assertAnswers(STEADY);

    assertThat(shell.run("udf:set maxWorkers 12")).contains("It was 16");
    assertThat(shell.run("udf:settings")).doesNotContain("Refused");
  }

  @Test
  @Order(7)
  void everySettingHasAMetatypeDescriptionAndAFile() throws Exception {
    String descriptions = shell.run("caller:descriptions");

    assertThat(descriptions.lines()).allMatch(line -> line.matches("\\S+ \\w+: \\S+ .+"));
    assertThat(Manual.matches("(?m)^io\\.udfdispatch\\.(\\w+)", descriptions))
        .containsOnly("manager", "supervisor", "specifications", "process", "sandbox", "console")
        .allSatisfy(pid -> assertThat(settingsFile(pid)).exists());
    assertThat(shell.run("config:meta io.udfdispatch.supervisor")).contains("maxWorkers");
  }

  @Test
  @Order(8)
  void onlyTheRightRolesChangeThings() {
    Shell viewer = karaf.shell("viewer");
    Shell manager = karaf.shell("manager");

    assertThat(viewer.run("udf:sessions")).contains(STEADY);
    for (String command : Manual.firstColumn("Roles")) {
      assertThat(viewer.refused(command + " --help")).contains("Command not found");
      assertThat(manager.attempt(command + " --help").succeeded())
          .as("A manager's right to " + command)
          .isEqualTo(command.matches("udf:(cancel|release|logs|page)"));
    }
    for (String command : List.of("udf:settings", "service:list", "config:list", "log:display")) {
      assertThat(shell.run(command)).doesNotContain(pageToken());
    }
    viewer.refused("udf:release " + STEADY);
    application.assertAnswers(STEADY);
  }

  @Test
  @Order(9)
  void cancelAndReleaseEndWhatTheyNameAndNoMore() {
    application.open("cancelled", "python");
    application.open("released", "python");
    long worker = workerOf("released");

    shell.run("udf:cancel " + cell("udf:sessions cancelled", 0));
    shell.run("udf:release released");

    assertThat(application.finish("cancelled")).isEqualTo("CANCELLED");
    assertThat(application.finish("released")).isEqualTo("CANCELLED");
    eventually(() -> assertThat(Census.isRunning(worker)).isFalse());
    application.assertAnswers(STEADY);
  }

  @Test
  @Order(10)
  void theShuffleFeatureComesAndGoesByItself() throws Exception {
    int first = Karaf.freePort();
    Files.writeString(settingsFile("shuffle.service"), "shufflePort = " + first + "\n");
    eventually(() -> assertThat(shell.run("config:list")).contains("shufflePort = " + first));
    List<String> before = threads();

    shell.run("feature:install udf-dispatch-shuffle");

    eventually(() -> assertThat(shell.attempt("shuffle:applications").succeeded()).isTrue());
    assertThat(shell.run("shuffle:applications")).contains(":" + first, "No application");
    assertThat(shell.refused("shuffle:remove app")).contains("There is no application app");
    assertThat(shell.refused("udf:set shuffleAddress 0.0.0.0")).contains("Set shuffleSecretFile");
    assertThat(shell.refused("udf:set shufflePort " + port))
        .contains("stays on 127.0.0.1:" + first);
    int second = Karaf.freePort();
    shell.run("udf:set shufflePort " + second);
    String finalize = "shuffle:finalize 127.0.0.1:" + second + " --app app --shuffle 0";
    assertThat(shell.refused(finalize)).contains("app is not known here");
    assertThat(karaf.shell("manager").refused(finalize)).contains("Command not found");
    assertThat(karaf.shell("viewer").refused("shuffle:remove app")).contains("Command not found");

    shell.run("feature:uninstall udf-dispatch-shuffle");

    assertThatThrownBy(() -> Page.get(second, "/")).isInstanceOf(ConnectException.class);
    eventually(
        () -> {
          assertThat(threads()).filteredOn(name -> !name.startsWith("udf-")).isSubsetOf(before);
          assertThat(threads()).noneMatch(name -> name.startsWith("udf-shuffle"));
        });
    application.assertAnswers(STEADY);
  }

  @Test
  @Order(11)
  void aSwapFailsNoSessionAndKeepsTheWorkWhenKarafBringsTheOldVersionBack() throws Exception {
    Path jar = SWAPPED.copy(Build.GRPC, karaf.folder);
    String old = active(Build.BUNDLE_VERSION, "grpc").get(0);
    String swapped = active(SWAPPED.version(), "grpc").get(0);

    var swap = inBackground("udf:swap '" + jar + "'");
    awaitDraining();
    assertThat(application.open("new", "python")).contains(" " + SWAPPED.version() + " ");
    application.assertAnswers(STEADY);
    assertThat(swap).isNotDone();
    assertThat(application.finish(STEADY)).isEqualTo("FINISHED");

    assertThat(swap).succeedsWithin(Karaf.PATIENCE).asString().contains("Uninstalled");
    assertThat(bundles()).contains(swapped).doesNotContain(old);

    shell.run("feature:install udf-dispatch-process");

    assertThat(bundles()).contains(swapped, old);
    application.assertAnswers("new");
    assertThat(application.finish("new")).isEqualTo("FINISHED");
    assertThat(application.open("new", "python")).contains(" " + SWAPPED.version() + " ");
    assertThat(application.finish("new")).isEqualTo("FINISHED");
    shell.run("bundle:uninstall io.udfdispatch.grpc/" + SWAPPED.version());
  }

  @Test
  @Order(12)
  void anUpgradeDrainsLeavesOneCoreAndKeepsTheSettings() throws Exception {
    Path kar = UPGRADED.copy(Build.KAR, karaf.folder);
    List<String> commands = Manual.commands("Upgrade");
    application.open("upgraded", "python");
    long worker = workerOf("upgraded");

    shell.run(commands.get(0).replaceFirst("file:.*", "") + kar.toUri());
    // The harder way: first one feature alone, against the manual's advice.
    var upgrade = inBackground("feature:install --upgrade udf-dispatch-grpc");
    awaitDraining();
    application.assertAnswers("upgraded");
    assertThat(application.finish("upgraded")).isEqualTo("FINISHED");
    assertThat(upgrade).succeedsWithin(Karaf.PATIENCE);
    assertThat(bundles())
        .filteredOn(bundle -> bundle.endsWith("manager"))
        .isEqualTo(active(UPGRADED.version(), "manager"));
    commands.subList(1, commands.size()).forEach(shell::run);

    assertThat(bundles())
        .containsExactlyInAnyOrderElementsOf(
            active(
                UPGRADED.version(),
                "api protocol supervisor manager grpc process sandbox arrow functions console"));
    assertThat(Census.isRunning(worker)).isFalse();
    awaitSetting("maxWorkers", "12");
    assertThat(shell.run("caller:tip 12 3")).isEqualTo("25.0");
  }

  @Test
  @Order(13)
  void anUninstallLeavesNoBundleProcessThreadOrPort() throws Exception {
    shell.run("udf:set drainTimeMillis 200");
    application.open("left", "python");
    application.open("left-piped", "piped");
    List<ProcessHandle> processes = karaf.descendants();
    assertThat(processes).hasSizeGreaterThan(2);
    assertThat(threads()).anyMatch(name -> name.startsWith("udf-"));

    Manual.commands("Uninstall").stream().map(UPGRADED::renumber).forEach(shell::run);

    assertThat(bundles()).isEmpty();
    assertThatThrownBy(() -> Page.get(port, "/")).isInstanceOf(ConnectException.class);
    eventually(
        () -> {
          assertThat(karaf.descendants()).isEmpty();
          assertThat(processes).noneMatch(process -> Census.isRunning(process.pid()));
          assertThat(threads()).isSubsetOf(stockThreads);
        });
    assertThat(settingsFile("supervisor")).exists();
    assertThat(karaf.log().lines())
        .filteredOn(line -> line.matches(".*\\| (WARN|ERROR) .* - io\\.udfdispatch\\.\\w+ - .*"))
        .allMatch(line -> line.contains("maxWorkers"));
  }

  /** The platform's bundles, each as its state, version and the end of its symbolic name. */
  private List<String> bundles() {
    return Pattern.compile("(?m)\\| (\\w+) +\\| +\\d+ \\| (\\S+) +\\| io\\.udfdispatch\\.(\\w+) *$")
        .matcher(shell.run("bundle:list -s"))
        .results()
        .map(row -> row.group(1) + " " + row.group(2) + " " + row.group(3))
        .toList();
  }

  private static List<String> active(String version, String names) {
    return Stream.of(names.split(" ")).map(name -> "Active " + version + " " + name).toList();
  }

  private List<String> threads() {
    return Manual.matches("(?m)^\\d+ +\\| (.*?) +\\|", shell.run("shell:threads --list")).stream()
        .filter(POOLED.asMatchPredicate().negate())
        .toList();
  }

  private CompletableFuture<String> inBackground(String command) {
    return CompletableFuture.supplyAsync(() -> shell.run(command));
  }

  private void awaitDraining() {
    eventually(() -> assertThat(shell.run("udf:dispatchers")).contains("Draining:"));
  }

  private long workerOf(String scope) {
    return Long.parseLong(cell("udf:workers " + scope, 1));
  }

  /** From the first row of a command's table. */
  private String cell(String command, int column) {
    return shell.run(command).lines().toList().get(1).strip().split(" +")[column];
  }

  private void awaitSetting(String name, String value) {
    String row = " %s +\\* +%s ".formatted(name, value);
    eventually(() -> assertThat(shell.run("udf:settings " + name)).containsPattern(row));
  }

  private Path settingsFile(String pid) throws IOException {
    return karaf.home().resolve("etc/io.udfdispatch." + pid + ".cfg");
  }

  private Path specification(String name) throws IOException {
    return karaf.home().resolve("udf/specifications/" + name + ".json");
  }

  private static void eventually(ThrowingRunnable assertion) {
    await()
        .atMost(Karaf.PATIENCE)
        .pollInSameThread()
        .ignoreExceptionsInstanceOf(ConnectException.class)
        .untilAsserted(assertion);
  }
}

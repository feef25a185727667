package io.udfdispatch.cli.container;

import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.cli.Terminal.Result;
import io.udfdispatch.fixtures.Ports;
import io.udfdispatch.fixtures.TestJar;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

/** The deploy folder of a container that takes its commands from a pipe. */
class ContainerDeployIT extends ContainerCase {
  private static byte[] dispatcher(String version) throws IOException {
    return builtIn("udf-dispatch-process", "Bundle-Version", version);
  }

  private static byte[] library(String version) {
    return TestJar.bundle("library")
        .header("Bundle-Version", version)
        .header("Export-Package", "com.acme;version=" + version)
        .bytes();
  }

  @Test
  void sessionsStayOpenWhileTheirDispatcherIsSwapped() throws Exception {
    start(container());
    String first = ask("probe:open a pipes", "a ");
    assertThat(first).startsWith("a is open on process 1.");
    assertThat(awaitLog("noise"))
        .matches(".* INFO  worker.output: \\[\\w+ acme\\] noise .x1b\\[2J.x07 end");

    drop("process.jar", dispatcher("8.0.0"));
    awaitLog("Installed io.udfdispatch.process 8.0.0 from process.jar, beside 1.");
    assertThat(ask("probe:open b pipes", "b ")).isEqualTo("b is open on process 8.0.0");

    byte[] next = dispatcher("9.0.0");
    drop("process.jar", Arrays.copyOf(next, next.length / 2));
    assertThat(awaitLog("Cannot use process.jar"))
        .contains("not a whole jar")
        .endsWith("io.udfdispatch.process 8.0.0 stays.");
    drop("process.jar", next);
    awaitLog("Replacing io.udfdispatch.process 8.0.0 in place");
    drop("io.udfdispatch.supervisor.cfg", "maxWorkers = 7");
    awaitLog("maxWorkers is now 7");
    assertThat(ask("probe:finish b", "b ")).isEqualTo("b finished");
    awaitLog("Updated to io.udfdispatch.process 9.0.0");
    assertThat(ask("probe:open c pipes", "c ")).isEqualTo("c is open on process 9.0.0");

    Files.move(deploy.resolve("process.jar"), deploy.resolve("renamed.jar"));
    awaitLog("now comes from renamed.jar");
    Files.delete(deploy.resolve("renamed.jar"));
    awaitLog("Draining io.udfdispatch.process 9.0.0");
    assertThat(ask("probe:finish c", "c ")).isEqualTo("c finished");
    awaitLog("Uninstalled io.udfdispatch.process 9.0.0");

    // A rebuilt jar has the version of the built-in one.
    drop("rebuilt.jar", builtIn("udf-dispatch-process"));
    awaitLog("from rebuilt.jar");
    assertThat(ask("probe:finish a", "a ")).isEqualTo("a finished");
    awaitLog("has made way");
    Files.delete(deploy.resolve("rebuilt.jar"));
    awaitLog("serves again");
    awaitLog("Uninstalled");
    assertThat(ask("probe:open d pipes", "d ")).isEqualTo("d" + first.substring(1));
    ask("probe:finish d", "d finished");

    type("exit\n");
    assertThat(awaitCleanEnd().err()).containsOnlyOnce("ERROR").doesNotContain("WARN");
  }

  @Test
  void aSwapGoesBackFromADeployedDispatcherToTheBuiltInOne() throws Exception {
    drop("process.jar", dispatcher("8.0.0"));
    drop("other.jar", library("1.0.0"));
    Files.write(terminal.folder.resolve("original.jar"), builtIn("udf-dispatch-process"));
    start(container());

    ask("udf:swap original.jar", "Uninstalled io.udfdispatch.process 8.0.0");
    // A change of another file must not bring the deployed version back.
    Files.delete(deploy.resolve("other.jar"));
    awaitLog("Uninstalled library");
    drop("late.jar", library("2.0.0"));
    awaitLog("Installed library 2.0.0");

    assertThat(ask("probe:open a pipes", "a ")).startsWith("a is open on process 1.");
    ask("probe:finish a", "a finished");
    type("exit\n");
    assertThat(awaitCleanEnd().err()).doesNotContain("ERROR", "WARN");
  }

  @Test
  void aJarWhoseDispatcherDoesNotComeUpDisplacesNone() throws Exception {
    String noComponents = "OSGI-INF/none*.xml";
    drop("rebuilt.jar", builtIn("udf-dispatch-process", "Service-Component", noComponents));
    start(container());
    assertThat(ask("probe:open a pipes", "a ")).startsWith("a is open on process 1.");
    ask("probe:finish a", "a finished");
    drop("process.jar", dispatcher("8.0.0"));
    awaitLog("Installed io.udfdispatch.process 8.0.0");

    drop(
        "process.jar",
        builtIn(
            "udf-dispatch-process", "Bundle-Version", "9.0.0", "Service-Component", noComponents));

    assertThat(awaitLog("Cannot use process.jar"))
        .endsWith("its dispatcher does not come up. io.udfdispatch.process 8.0.0 stays.");
    assertThat(ask("probe:open b pipes", "b ")).isEqualTo("b is open on process 8.0.0");
    ask("probe:finish b", "b finished");
    type("exit\n");
    assertThat(awaitCleanEnd().err()).doesNotContain("has made way");
  }

  @Test
  void aBadJarGetsOneLineHarmsNothingAndWorksOnceMended() throws Exception {
    byte[] damaged = library("3.0.0");
    damaged[60] ^= 1;
    drop("damaged.jar", damaged);
    drop("empty.jar", "");
    drop("plain.jar", new TestJar().bytes());
    drop("manifest.jar", TestJar.bundle("m").header("Import-Package", "a,a").bytes());
    drop("manager.jar", builtIn("udf-dispatch-manager", "Bundle-Version", "9.0.0"));
    drop("twin.jar", probe("1.0.0").bytes());
    drop("user.jar", TestJar.bundle("user").header("Import-Package", "com.acme").bytes());
    start(container());
    assertThat(log())
        .contains(
            "damaged.jar: it is not a whole jar",
            "empty.jar: it is not a whole jar",
            "plain.jar: it is no bundle",
            "manifest.jar: its manifest is wrong (Duplicate import: a)",
            "manager.jar: the container has its own io.udfdispatch.manager",
            "twin.jar: probe 1.0.0 is deployed already, from probe.jar",
            "user.jar: no bundle exports the package com.acme, which");
    Files.delete(deploy.resolve("twin.jar"));

    drop("probe.jar", probe("2.0.0").header("Probe-Fails", "yes").bytes());
    assertThat(awaitLog("Cannot use probe.jar")).contains("threw", "No licence", "1.0.0 stays");
    ask("probe:open a pipes", "a is open");
    drop("probe.jar", probe("3.0.0", "com.acme;version=\"[1,2)\"").bytes());
    assertThat(awaitLog("Cannot use probe.jar"))
        .contains("com.acme in a version from 1.0.0 and below 2.0.0", "probe 1.0.0 stays");
    assertThat(ask("probe:finish a", "a ")).isEqualTo("a finished");

    drop("damaged.jar", library("1.0.0"));
    awaitLogAnywhere("Installed library 1.0.0", "Installed user", "Updated to probe 3.0.0");

    // The probe is wired to the library, so a refresh would cost it its session.
    ask("probe:open b pipes", "b is open");
    drop("damaged.jar", library("1.1.0"));
    awaitLog("until no session is open");
    assertThat(ask("probe:finish b", "b ")).isEqualTo("b finished");
    awaitLogAnywhere("Restarted probe 3.0.0", "Restarted user");
    ask("probe:version", "probe 3.0.0");

    drop("stuck.jar", probe("4.0.0").header("Probe-Hangs", "yes").bytes());
    awaitOutput("hanging");
    signal("TERM");
    Result result = awaitCleanEnd();
    assertThat(result.err().lines().filter(line -> !line.contains(" INFO "))).hasSize(10);
  }

  @Test
  void aBundleKeepsItsDataFilesThroughAFailedAndAGoodUpdate() throws Exception {
    start(container());
    ask("probe:write hello", "written");

    drop("probe.jar", probe("2.0.0").header("Probe-Fails", "yes").bytes());
    awaitLog("probe 1.0.0 stays");
    assertThat(ask("probe:read", " has ")).isEqualTo("probe 1.0.0 has hello");
    drop("probe.jar", probe("1.0.0").header("Rebuilt", "yes").bytes());
    awaitLog("Updated to probe 1.0.0");
    assertThat(ask("probe:read", " has ")).isEqualTo("probe 1.0.0 has hello");

    drop("probe-3.jar", probe("3.0.0").bytes());
    Files.delete(deploy.resolve("probe.jar"));
    awaitLogAnywhere("Uninstalled probe 1.0.0, since probe.jar is gone", "Installed probe 3.0.0");
    type("exit\n");
    assertThat(awaitCleanEnd().err()).containsOnlyOnce("ERROR").doesNotContain("WARN");
  }

  @Test
  void aNewDispatcherThatCannotBeActivatedIsReported() throws Exception {
    String component =
        """
        <component xmlns="http://www.osgi.org/xmlns/scr/v1.3.0" name="broken">
          <implementation xmlns="" class="com.acme.Absent"/>
          <property xmlns="" name="dispatcher.name" value="broken"/>
          <property xmlns="" name="dispatcher.filter" value="(dispatcher=broken)"/>
          <service xmlns=""><provide interface="io.udfdispatch.spi.DispatcherFactory"/></service>
        </component>
        """;
    start(container());

    drop(
        "broken.jar",
        TestJar.bundle("broken")
            .header("Service-Component", "component.xml")
            .header("Import-Package", "io.udfdispatch.spi")
            .entry("component.xml", component.getBytes(StandardCharsets.UTF_8))
            .bytes());

    awaitLog("The dispatcher of broken.jar does not come up");
    type("exit\n");
    awaitCleanEnd();
  }

  @Test
  void aRebuiltJarUnderAnotherNameReplacesItsBundle() throws Exception {
    start(container());

    Files.delete(deploy.resolve("probe.jar"));
    drop("probe-2.jar", probe("1.0.0").header("Rebuilt", "yes").bytes());

    awaitLog("probe 1.0.0 from probe-2.jar");
    type("exit\n");
    assertThat(awaitCleanEnd().err()).doesNotContain("ERROR", "WARN");
  }

  @Test
  void aRefreshDoesNotLetARefusedJarReplaceAWorkingBundle() throws Exception {
    drop("library.jar", library("1.0.0"));
    drop("user.jar", user("1.0.0", "com.acme"));
    start(container());
    drop("user.jar", user("2.0.0", "absent"));
    awaitLog("user 1.0.0 stays");

    ask("probe:open a pipes", "a is open");
    drop("library.jar", library("1.1.0"));
    awaitLog("until no session is open");
    ask("probe:finish a", "a finished");

    awaitLog("Restarted user 1.0.0");
    assertThat(ask("lb | grep user", "user")).contains("Active", "1.0.0");
    type("exit\n");
    awaitCleanEnd();
  }

  private static byte[] user(String version, String imports) {
    return TestJar.bundle("user")
        .header("Bundle-Version", version)
        .header("Import-Package", imports)
        .bytes();
  }

  /** A singleton that exports its own package, and needs the other one of the same version. */
  private static byte[] partner(String name, String other, int version) {
    return TestJar.bundle(name + ";singleton:=true")
        .header("Bundle-Version", version + ".0.0")
        .header("Export-Package", name + ";version=" + version)
        .header("Import-Package", "%s;version=\"[%d,%d)\"".formatted(other, version, version + 1))
        .bytes();
  }

  @Test
  void librariesThatNeedEachOtherAreUpdatedOnceBothHaveArrived() throws Exception {
    drop("left.jar", partner("left", "right", 1));
    drop("right.jar", partner("right", "left", 1));
    start(container());

    drop("left.jar", partner("left", "right", 2));
    assertThat(awaitLog("Cannot use left.jar")).contains("package right", "left 1.0.0 stays");
    drop("right.jar", partner("right", "left", 2));
    awaitLogAnywhere("Updated to left 2.0.0", "Updated to right 2.0.0");

    assertThat(ask("lb | grep left", "left")).contains("Active", "2.0.0");
    assertThat(ask("lb | grep right", "right")).contains("Active", "2.0.0");
    type("exit\n");
    assertThat(awaitCleanEnd().err()).containsOnlyOnce("ERROR").doesNotContain("WARN");
  }

  private static byte[] fragment(String version) {
    return TestJar.bundle("part")
        .header("Bundle-Version", version)
        .header("Fragment-Host", "probe")
        .bytes();
  }

  @Test
  void aFragmentStaysAttachedWhenItOrItsHostIsUpdated() throws Exception {
    drop("part.jar", fragment("1.0.0"));
    start(container());

    drop("part.jar", fragment("2.0.0"));
    awaitLogAnywhere("Updated to part 2.0.0", "Restarted probe 1.0.0");
    assertThat(ask("lb | grep part", "part")).contains("Resolved", "2.0.0");
    drop("probe.jar", probe("2.0.0").bytes());
    awaitLog("Updated to probe 2.0.0");
    // Jars are deployed on one thread, so this line comes after all that the update causes.
    drop("late.jar", library("1.0.0"));
    awaitLog("Installed library");

    assertThat(ask("lb | grep part", "part")).contains("Resolved", "2.0.0");
    ask("probe:version", "probe 2.0.0");
    type("exit\n");
    assertThat(awaitCleanEnd().err()).doesNotContain("ERROR", "WARN");
  }

  @Test
  void aReadOnlyFileMayUseKarafsSyntaxAndDoesNotLockItsSettings() throws Exception {
    drop(
        "io.udfdispatch.supervisor.cfg",
        "cap : 6\nmaxWorkers = ${cap}\nmaxWorkersPerScope = \\\n  2\n");
    assertThat(deploy.resolve("io.udfdispatch.supervisor.cfg").toFile().setReadOnly()).isTrue();
    start(container());

    assertThat(log()).contains("maxWorkers is now 6", "maxWorkersPerScope is now 2");
    ask("udf:set maxWorkers 8", "maxWorkers is now 8");
    type("exit\n");
    awaitCleanEnd();
  }

  @Test
  void filesSetAndUnsetSettingsAndAreNeverWrittenTo() throws Exception {
    int port = Ports.claim();
    String console = "\uFEFF# As Notepad saves it\r\nconsolePort = " + port + " \r\n";
    drop("io.udfdispatch.console.cfg", console);
    drop("broken.json", "{");
    String ready = start(container("--set", "maxWorkers=5"));
    URI page = URI.create("http://127.0.0.1:" + port + "/");
    assertThat(ready)
        .contains("grpc-direct", deploy.toRealPath().toString())
        .containsPattern(page + "\\?token=\\w{32}$");
    assertThat(log())
        .contains("Read the specification pipes")
        .containsPattern("ERROR.*broken.json");
    assertThat(statusOf(page.resolve("health"))).isEqualTo(200);
    assertThat(statusOf(page)).isEqualTo(401);
    assertThat(statusOf(URI.create(ready.substring(ready.indexOf("http://"))))).isEqualTo(200);

    drop("io.udfdispatch.supervisor.cfg", "maxWorkers = 3\n");
    awaitLog("maxWorkers is now 3");
    drop("io.udfdispatch.supervisor.cfg", "maxWorkers = many\n");
    assertThat(awaitLog("ERROR settings")).contains("maxWorkers", "many", "It stays 3");
    drop("io.udfdispatch.supervisor.cfg", "maxWorkers = 4".getBytes(StandardCharsets.UTF_16LE));
    drop("supervisor.cfg", "maxWorkers = 2\n");
    awaitLogAnywhere("not text in UTF-8", "reads only from io.udfdispatch.supervisor.cfg");
    assertThat(ask("udf:settings | grep 'maxWorkers '", "maxWorkers")).containsPattern(" 3\\b");
    drop("io.udfdispatch.supervisor.cfg", "maxWorkers = 6".getBytes(StandardCharsets.UTF_16));
    awaitLog("maxWorkers is now 6");
    Files.delete(deploy.resolve("io.udfdispatch.supervisor.cfg"));
    awaitLog("maxWorkers is now 5");

    ask("udf:set consoleHostNames example.test", "example.test");
    type("no-such-command\n");
    awaitLog("The command \"no-such-command\" failed");
    process.getOutputStream().close();
    awaitLog("The commands on stdin have ended");
    drop("late.jar", library("1.0.0"));
    awaitLog("Installed library");

    signal("HUP");
    awaitCleanEnd();
    assertThat(Files.readString(deploy.resolve("io.udfdispatch.console.cfg"))).isEqualTo(console);
  }

  private static int statusOf(URI address) throws Exception {
    HttpRequest request = HttpRequest.newBuilder(address).build();
    return HttpClient.newHttpClient().send(request, BodyHandlers.discarding()).statusCode();
  }
}

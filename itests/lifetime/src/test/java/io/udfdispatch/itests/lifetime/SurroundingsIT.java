package io.udfdispatch.itests.lifetime;

import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.Command;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.embedded.Platform;
import io.udfdispatch.fixtures.Numbers;
import io.udfdispatch.support.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class SurroundingsIT extends OnPlatform {
  private static final String ACCENTS = "caf\u00e9 \\n $HOME %s";

  /** A host that runs one function, on a worker that is given accents by each route. */
  public static void main(String[] arguments) {
    Command runner = Workers.python().build().runner().orElseThrow();
    List<String> words = new ArrayList<>(List.of("env", "BY_WORD=" + ACCENTS));
    words.addAll(runner.words());
    var worker =
        Workers.python().runner(Command.of(words).withEnvironment(Map.of("BY_VARIABLE", ACCENTS)));
    String body =
        """
        text = r"%s"
        name = os.path.join("%s", text)
        open(name, "w").write(text)
        print(text)
        return answer(os.environ["BY_WORD"] == text, os.environ["BY_VARIABLE"] == text, open(name, encoding="utf-8").read() == text)
        """
            .formatted(ACCENTS, arguments[0]);
    try (Platform platform = Platform.start()) {
      WorkerSession session = platform.manager().open(worker.build(), A, python(body).build());
      System.out.println(drain(session, new Numbers(0, 1, 1)));
    } catch (UdfException e) {
      System.out.println(e.summary());
    }
  }

  /** The shell makes the folder and removes it, since this JVM may be unable to name it. */
  private ProcessBuilder accentedHost(String setUp) {
    ProcessBuilder host = host("output", SurroundingsIT.class, List.of(), folder + "/data");
    String script =
        "mkdir -p data && "
            + setUp
            + " && \"$@\"; status=$?; ls -A temp/* 2>/dev/null; rm -rf data temp; exit $status";
    host.command().addAll(0, List.of("sh", "-c", script, "sh"));
    return host.directory(folder.toFile());
  }

  @Test
  @Tag("linux")
  void aHostWithoutALocaleRefusesAccentsAndNamesTheVariable() throws Exception {
    ProcessBuilder host = accentedHost("true");
    host.environment().keySet().removeIf(name -> name.startsWith("LC_") || name.startsWith("LANG"));

    assertThat(finish(host)).contains("its command has a character", "LC_ALL=C.UTF-8");
  }

  @Test
  void aLongTempPathWithSpacesAndAccentsWorksThroughAShorterOne() throws Exception {
    ProcessBuilder host =
        accentedHost(
            "export TMPDIR=\"$PWD/temp/$(printf 'd\\303\\251j\\303\\240 vu %.0s' $(seq 15))x\" && mkdir -p \"$TMPDIR\""
                + " && java=$1 && shift && set -- \"$java\" \"-Djava.io.tmpdir=$TMPDIR\" \"$@\"");
    host.environment()
        .put("LC_ALL", System.getProperty("os.name").equals("Linux") ? "C.UTF-8" : "en_US.UTF-8");

    assertThat(finish(host)).endsWith("[1, 1, 1]\n");
  }

  @Test
  void theSwitchKeepsTheHostsVariablesFromWorkers() {
    Udf.Builder look = python("return answer('VIRTUAL_ENV' in os.environ, 'PATH' in os.environ)");

    assertThat(run(Workers.python(), A, look)).containsExactly(1L, 1L);
    assertThat(run(Workers.python().property("pool.inheritEnvironment", "false"), A, look))
        .containsExactly(0L, 1L);
  }

  @Test
  void sessionsWorkAfterATempCleanerHasDeletedTheSockets() throws IOException {
    run(ECHO);

    try (Stream<Path> folders = Files.list(sockets)) {
      for (Path each : folders.toList()) {
        Folders.delete(each);
      }
    }

    assertThat(run(ECHO)).containsExactly(7L);
    assertThat(run(Workers.python(), B, python(ECHO))).containsExactly(7L);
  }
}

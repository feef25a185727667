package io.udfdispatch.itests.sandbox;

import static io.udfdispatch.itests.sandbox.Guest.JAVA;
import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.Command;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerSpecification;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What cannot be confined does not run. */
class RefusalIT extends SandboxCase {
  private void refuses(WorkerSpecification.Builder worker, Kind kind, String... words) {
    UdfException failure = failure(worker, JAVA.function("return batch;"));
    assertThat(failure).hasMessageContainingAll(words);
    assertThat(failure.kind()).isEqualTo(kind);
  }

  private void standInForBubblewrap(String script) throws IOException {
    Path program = Files.writeString(folder.resolve("bwrap"), "#!/bin/sh\n" + script + "\n");
    assertThat(program.toFile().setExecutable(true)).isTrue();
    settings.set("sandboxProgram", program.toString());
  }

  @Test
  void withoutBubblewrapItSaysHowToGetIt() {
    settings.set("sandboxProgram", folder.resolve("bwrap").toString());

    refuses(JAVA.confined(), Kind.ENVIRONMENT, "is missing", "apt install bubblewrap");
  }

  @Test
  void anOldBubblewrapIsNamedAsSuch() throws IOException {
    standInForBubblewrap("echo 'bwrap: Unknown option --disable-userns' >&2; exit 1");

    refuses(JAVA.confined(), Kind.ENVIRONMENT, "too old", "0.8 or later");
  }

  @Test
  void whereUserNamespacesAreForbiddenItSaysHowToAllowThem() throws IOException {
    File real =
        Stream.of(System.getenv("PATH").split(":", -1))
            .map(each -> new File(each, "bwrap"))
            .filter(File::canExecute)
            .findFirst()
            .orElseThrow();
    // One bubblewrap makes a place that forbids them, for another to fail in.
    standInForBubblewrap(
        "exec '%1$s' --unshare-user --disable-userns --ro-bind / / '%1$s' \"$@\"".formatted(real));

    refuses(JAVA.confined(), Kind.ENVIRONMENT, "forbids", "user.max_user_namespaces");
  }

  @Test
  void noEnvironmentCommandRuns() {
    Command touch = Command.of("touch", folder.resolve("ran").toString());

    refuses(JAVA.confined().installation(touch), Kind.INVALID_SPECIFICATION, "beforehand");
    refuses(JAVA.confined().cleanup(touch), Kind.INVALID_SPECIFICATION, "beforehand");

    stop();
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void pathsWithoutThePinDoNotRunUnconfined() {
    WorkerSpecification.Builder unpinned = JAVA.unconfined().property("sandbox.paths", "");

    refuses(unpinned, Kind.INVALID_SPECIFICATION, "dispatcher=sandbox");
    refuses(unpinned.property("transport", "uds"), Kind.INVALID_SPECIFICATION, "transport=stdio");
  }

  @Test
  void pathsWithAnotherPinDoNotRunUnconfined() {
    refuses(
        JAVA.confined().property("dispatcher", "process"),
        Kind.INVALID_SPECIFICATION,
        "unconfined");
  }

  @Test
  void aWrongPropertyOrVariableIsNamed() {
    Map.of(
            "data",
            "not absolute",
            folder + "/missing",
            "does not exist",
            "/",
            "the sandbox's own",
            "/tmp/.",
            "the sandbox's own",
            "/proc/self",
            "the sandbox's own")
        .forEach(
            (path, words) ->
                refuses(JAVA.confined(Path.of(path)), Kind.INVALID_SPECIFICATION, path, words));
    refuses(
        JAVA.confined().property("sandbox.network", "true"),
        Kind.INVALID_SPECIFICATION,
        "Unknown property \"sandbox.network\"");
    refuses(
        JAVA.confined().runner(JAVA.runner().withEnvironment(Map.of("a.b", "c"))),
        Kind.INVALID_SPECIFICATION,
        "variable \"a.b\"");
  }

  @Test
  void aRunnerThatIsNotListedSaysSoUnderItsOwnName() throws IOException {
    Path runner = Files.copy(Path.of("/bin/sh"), folder.resolve("runner"));

    refuses(
        JAVA.confined().runner(Command.of(runner.toString())),
        Kind.WORKER_START,
        "(" + runner + ") exited with code 127",
        "list its folder in sandbox.paths");
  }
}

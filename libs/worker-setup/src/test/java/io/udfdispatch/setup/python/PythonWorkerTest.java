package io.udfdispatch.setup.python;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.udfdispatch.api.WorkerSpecification;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The interpreters here are scripts that have the modules which they are told to have. */
class PythonWorkerTest {
  private static final Path FUNCTION = Path.of("/dev/null");

  @TempDir Path folder;
  private Path active;
  private String python;
  private Path requirements;

  private Path environment(String name, String lacking) throws IOException {
    Path python = Files.createDirectories(folder.resolve(name + "/bin")).resolve("python");
    Files.writeString(python, "#!/bin/sh\ncase \"$*\" in *" + lacking + "*) exit 1;; esac\n");
    assertThat(python.toFile().setExecutable(true)).isTrue();
    return folder.resolve(name);
  }

  private PythonWorker worker() {
    return new PythonWorker(
        folder,
        new PythonChoice(
            python, requirements, new PythonChoice.Words("--python", "--requirements", note -> {})),
        Map.of("VIRTUAL_ENV", active.toString(), "XDG_CACHE_HOME", folder + "/cache"));
  }

  private String interpreter(String source) {
    return worker().specification(FUNCTION, source).runner().orElseThrow().words().get(0);
  }

  @Test
  void theNamedInterpreterOutranksTheActiveOneAndMayBeAFolder() throws IOException {
    active = environment("active", "nothing");
    python = environment("named", "--verify").toString();

    assertThat(interpreter("")).isEqualTo(folder + "/named/bin/python");
    assertThat(worker().specification(FUNCTION, "").installation()).isEmpty();
  }

  @Test
  void theActiveEnvironmentServesUnlessItLacksWhatTheFunctionImports() throws IOException {
    active = environment("active", "pandas");

    assertThat(interpreter("import pyarrow # not pandas")).isEqualTo(folder + "/active/bin/python");
    assertThat(
            List.of(
                "import pandas as pd", "import os, pandas", "def f():\n  from pandas import NA"))
        .allMatch(source -> interpreter(source).startsWith(folder + "/cache/udf-dispatch/"));
  }

  @Test
  void withoutAUsableOneTheSpecificationVerifiesAndInstallsOurOwn() {
    active = folder.resolve("deleted");
    WorkerSpecification worker = worker().specification(FUNCTION, "");
    String own = folder + "/cache/udf-dispatch/python/default";

    assertThat(worker.verification().orElseThrow().arguments()).containsExactly("verify", own);
    assertThat(worker.installation().orElseThrow().arguments()).containsExactly("install", own);
    assertThat(worker.runner().orElseThrow().words()).startsWith(own + "/bin/python", "-s");
  }

  @Test
  void eachListOfRequirementsHasAnEnvironmentOfItsOwn() throws IOException {
    active = environment("active", "nothing");
    requirements = Files.writeString(folder.resolve("requirements.txt"), "scipy\n");
    String first = interpreter("");
    assertThat(interpreter("")).isEqualTo(first).startsWith(folder + "/cache/");

    Files.writeString(requirements, "scipy==1.0\n");

    assertThat(interpreter("")).isNotEqualTo(first);
  }

  @Test
  void otherPipSettingsHaveAnEnvironmentOfTheirOwn() throws IOException {
    Files.writeString(folder.resolve("environment.sh"), "[ $1 = settings ] && echo 123\n");

    active = folder.resolve("deleted");
    assertThat(interpreter("")).endsWith("/python/default-123/bin/python");
  }

  @Test
  void aNewVersionOfALocalWheelDeletesTheOldOnesThatNoRunUses() throws IOException {
    active = folder;
    Path wheel = Files.writeString(folder.resolve("a.whl"), "old");
    requirements = Files.writeString(folder.resolve("requirements.txt"), wheel + "\n");
    String inUse = interpreter("").replace("/bin/python", "");
    String unused = inUse.replaceFirst("\\w{8}$", "0000abcd");
    String ofOtherList = folder + "/cache/udf-dispatch/python/other.0000abcd";
    for (String environment : List.of(inUse, unused, ofOtherList)) {
      Files.createDirectories(Path.of(environment, "bin"));
      Files.createFile(Path.of(environment + ".lock"));
    }
    Files.writeString(wheel, "newer");

    assertThat(interpreter("")).doesNotStartWith(inUse);

    assertThat(Path.of(unused)).doesNotExist();
    assertThat(Path.of(unused + ".lock")).doesNotExist();
    assertThat(Path.of(inUse)).exists();
    assertThat(Path.of(ofOtherList)).exists();
  }

  @Test
  void forTheSandboxOurOwnIsBuiltAwayFromTheUsersFiles() throws IOException {
    Files.writeString(
        folder.resolve("environment.sh"),
        "[ $1 = install ] && pwd -P >\"$(dirname \"$0\")/place\"; exit 1\n");

    active = folder.resolve("deleted");
    assertThatThrownBy(() -> worker().sandboxed(FUNCTION, ""))
        .hasMessageContaining("There is no Python environment");

    assertThat(folder.resolve("place")).hasContent(folder.toRealPath().toString());
  }

  @Test
  void wrongFlagsNameTheirRepair() {
    active = folder;
    python = folder + "/missing";
    assertThatThrownBy(() -> worker().specification(FUNCTION, ""))
        .hasMessageContaining("Correct the path");

    requirements = folder.resolve("requirements.txt");
    assertThatThrownBy(() -> worker().specification(FUNCTION, ""))
        .hasMessageContaining("leave out --python");

    python = null;
    assertThatThrownBy(() -> worker().specification(FUNCTION, ""))
        .hasMessageContaining("requirements.txt");
  }
}

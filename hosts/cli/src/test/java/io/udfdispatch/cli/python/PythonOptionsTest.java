package io.udfdispatch.cli.python;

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
class PythonOptionsTest {
  private static final Path FUNCTION = Path.of("/dev/null");

  @TempDir Path folder;

  private Path environment(String name, String lacking) throws IOException {
    Path python = Files.createDirectories(folder.resolve(name + "/bin")).resolve("python");
    Files.writeString(python, "#!/bin/sh\ncase \"$*\" in *" + lacking + "*) exit 1;; esac\n");
    assertThat(python.toFile().setExecutable(true)).isTrue();
    return folder.resolve(name);
  }

  private PythonOptions options(Path active) {
    return new PythonOptions(
        Map.of("VIRTUAL_ENV", active.toString(), "XDG_CACHE_HOME", folder + "/cache"));
  }

  private String interpreter(PythonOptions options, String source) {
    return options.worker(folder, FUNCTION, source).runner().orElseThrow().words().get(0);
  }

  @Test
  void theNamedInterpreterOutranksTheActiveOneAndMayBeAFolder() throws IOException {
    PythonOptions options = options(environment("active", "nothing"));
    options.python = environment("named", "--verify").toString();

    assertThat(interpreter(options, "")).isEqualTo(folder + "/named/bin/python");
    assertThat(options.worker(folder, FUNCTION, "").installation()).isEmpty();
  }

  @Test
  void theActiveEnvironmentServesUnlessItLacksWhatTheFunctionImports() throws IOException {
    PythonOptions options = options(environment("active", "pandas"));

    assertThat(interpreter(options, "import pyarrow # not pandas"))
        .isEqualTo(folder + "/active/bin/python");
    assertThat(
            List.of(
                "import pandas as pd", "import os, pandas", "def f():\n  from pandas import NA"))
        .allMatch(
            source -> interpreter(options, source).startsWith(folder + "/cache/udf-dispatch/"));
  }

  @Test
  void withoutAUsableOneTheSpecificationVerifiesAndInstallsOurOwn() {
    WorkerSpecification worker = options(folder.resolve("deleted")).worker(folder, FUNCTION, "");
    String own = folder + "/cache/udf-dispatch/python/default";

    assertThat(worker.verification().orElseThrow().arguments()).containsExactly("verify", own);
    assertThat(worker.installation().orElseThrow().arguments()).containsExactly("install", own);
    assertThat(worker.runner().orElseThrow().words()).startsWith(own + "/bin/python", "-s");
  }

  @Test
  void eachListOfRequirementsHasAnEnvironmentOfItsOwn() throws IOException {
    PythonOptions options = options(environment("active", "nothing"));
    options.requirements = Files.writeString(folder.resolve("requirements.txt"), "scipy\n");
    String first = interpreter(options, "");
    assertThat(interpreter(options, "")).isEqualTo(first).startsWith(folder + "/cache/");

    Files.writeString(options.requirements, "scipy==1.0\n");

    assertThat(interpreter(options, "")).isNotEqualTo(first);
  }

  @Test
  void otherPipSettingsHaveAnEnvironmentOfTheirOwn() throws IOException {
    Files.writeString(folder.resolve("environment.sh"), "[ $1 = settings ] && echo 123\n");

    assertThat(interpreter(options(folder.resolve("deleted")), ""))
        .endsWith("/python/default-123/bin/python");
  }

  @Test
  void aNewEditionOfALocalWheelDeletesTheOldOnesThatNoRunUses() throws IOException {
    PythonOptions options = options(folder);
    Path wheel = Files.writeString(folder.resolve("a.whl"), "old");
    options.requirements = Files.writeString(folder.resolve("requirements.txt"), wheel + "\n");
    String inUse = interpreter(options, "").replace("/bin/python", "");
    String unused = inUse.replaceFirst("\\w{8}$", "0000abcd");
    String ofOtherList = folder + "/cache/udf-dispatch/python/other.0000abcd";
    for (String environment : List.of(inUse, unused, ofOtherList)) {
      Files.createDirectories(Path.of(environment, "bin"));
      Files.createFile(Path.of(environment + ".lock"));
    }
    Files.writeString(wheel, "newer");

    assertThat(interpreter(options, "")).doesNotStartWith(inUse);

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

    assertThatThrownBy(
            () -> options(folder.resolve("deleted")).confinedWorker(folder, FUNCTION, ""))
        .hasMessageContaining("There is no Python environment");

    assertThat(folder.resolve("place")).hasContent(folder.toRealPath().toString());
  }

  @Test
  void wrongFlagsNameTheirRepair() {
    PythonOptions options = options(folder);
    options.python = folder + "/missing";
    assertThatThrownBy(() -> options.worker(folder, FUNCTION, ""))
        .hasMessageContaining("Correct the path");

    options.requirements = folder.resolve("requirements.txt");
    assertThatThrownBy(() -> options.worker(folder, FUNCTION, ""))
        .hasMessageContaining("leave out --python");

    options.python = null;
    assertThatThrownBy(() -> options.worker(folder, FUNCTION, ""))
        .hasMessageContaining("requirements.txt");
  }
}

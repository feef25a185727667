package io.udfdispatch.setup.python;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.udfdispatch.setup.python.Requirements.Fingerprint;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RequirementsTest {
  @TempDir Path folder;
  private final Map<String, String> variables = new HashMap<>();
  private Path function = Path.of("/dev/null");

  private Path write(String name, String text) throws IOException {
    Path file = folder.resolve(name);
    Files.createDirectories(file.getParent());
    return Files.writeString(file, text);
  }

  private Fingerprint fingerprint(String project, String text) throws IOException {
    Path file = write(project + "/requirements.txt", text);
    return Requirements.fingerprint(file, file.getParent(), variables, function);
  }

  @Test
  void projectsShareWhatComesFromAnIndex() throws IOException {
    String text =
        "# ./pkg\r\n \r\nscipy>=1.0 ; os_name == 'posix'\r\n-r https://host.test/r.txt\n\0\n";

    assertThat(fingerprint("one", text)).isEqualTo(fingerprint("two", text));
  }

  @ParameterizedTest
  @ValueSource(strings = {".", ".[fast]", "./pkg", "-e pkg", "--editable=./pkg"})
  void eachProjectHasItsOwnFolders(String line) throws IOException {
    write("one/pkg/a.py", "");
    write("two/pkg/a.py", "");
    Fingerprint first = fingerprint("one", line);

    write("one/pkg/build/a.py", "as pip leaves it");
    write("one/pkg/data.zip", "");

    assertThat(fingerprint("one", line)).isEqualTo(first).isNotEqualTo(fingerprint("two", line));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"pyproject.toml", "rates.py", "src/acme/build/a.py", "src/acme/data/a.json"})
  void anEditToAProjectCountsUnlessItIsEditable(String file) throws IOException {
    write("one/pkg/pyproject.toml", "");
    write("one/pkg/src/acme/__init__.py", "");
    write("one/pkg/" + file, "old");
    Fingerprint copied = fingerprint("one", "-e other\n./pkg[fast]\n");
    Fingerprint editable = fingerprint("one", "-e ./pkg\n");

    write("one/pkg/" + file, "new");

    assertThat(fingerprint("one", "-e other\n./pkg[fast]\n")).isNotEqualTo(copied);
    assertThat(fingerprint("one", "-e ./pkg\n")).isEqualTo(editable);
  }

  @ParameterizedTest
  @ValueSource(strings = {"one/rates.py", "one/acme/rates.py"})
  void theFunctionsOwnFileCountsOnlyIfAPackageMayImportIt(String file) throws IOException {
    write("one/pyproject.toml", "");
    write("one/acme/__init__.py", "");
    function = write(file, "def rates(): 1");
    Fingerprint first = fingerprint("one", ".");
    write(file, "def rates(): 2");
    assertThat(fingerprint("one", ".")).isEqualTo(first);

    write("one/acme/__init__.py", "import rates");
    Fingerprint imported = fingerprint("one", ".");
    write(file, "def rates(): 3");

    assertThat(fingerprint("one", ".").version()).isNotEqualTo(imported.version());
    assertThat(fingerprint("one", ".").list()).isEqualTo(first.list());
  }

  @Test
  void whatAnInstallOrARunLeavesInAProjectDoesNotCount() throws IOException {
    write("one/setup.py", "");
    write("one/acme/__init__.py", "");
    Files.createSymbolicLink(folder.resolve("one/acme/loop"), Path.of(".."));
    Fingerprint first = fingerprint("one", ".");

    for (String file :
        List.of(
            "acme/__init__.py",
            "acme/__pycache__/a.pyc",
            "acme.egg-info/PKG-INFO",
            "build/lib/acme/__init__.py",
            ".git/hooks/a.py",
            "venv/pyvenv.cfg",
            "venv/lib/a.py",
            "out.csv")) {
      write("one/" + file, "");
    }

    assertThat(fingerprint("one", ".")).isEqualTo(first);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\uFEFFa.whl\rscipy",
        "./a.whl # ours\r\n",
        "a.whl ; os_name == 'posix'",
        "a.whl \\\n  --hash=sha256:00",
        "a.whl \\\n--hash=sha256:00",
        "-f '.' --pre\na",
        "--no-index --find-links=file://${HERE}\na",
        "a @ file://${HERE}/a.whl",
        "a @ file://${HERE}/%61.whl"
      })
  void aRebuiltWheelCounts(String text) throws IOException {
    variables.put("HERE", write("one/a.whl", "old").getParent().toString());
    Fingerprint first = fingerprint("one", text);

    write("one/a.whl", "newer");

    assertThat(fingerprint("one", text)).isNotEqualTo(first);
  }

  @ParameterizedTest
  @ValueSource(strings = {"-r ", "-c", "--requirement=", "--constraint "})
  void anIncludedFileCountsAtAnyDepthAndMayIncludeItsParent(String option) throws IOException {
    String text = option + "more/base.txt\n";
    write("one/more/base.txt", "-r pins.txt\n-r ../requirements.txt\n");
    write("one/more/pins.txt", "scipy==1\n");
    Fingerprint first = fingerprint("one", text);

    write("one/more/pins.txt", "scipy==2\n");

    assertThat(fingerprint("one", text)).isNotEqualTo(first);
  }

  @Test
  void linksAreAlsoFoundBesideTheFile() throws IOException {
    Path file = write("one/requirements.txt", "--find-links dist\na\n");
    write("one/dist/a-1.tar.gz", "");
    Fingerprint first = Requirements.fingerprint(file, folder, variables, function);

    write("one/dist/a-2.tar.gz", "");

    assertThat(Requirements.fingerprint(file, folder, variables, function)).isNotEqualTo(first);
  }

  @Test
  void aVariableCountsUnlessItIsALogin() throws IOException {
    String text = "-i ${INDEX}\nscipy==${SCIPY}\n${UNSET}";
    variables.putAll(Map.of("INDEX", "https://me@work:old@host.test/simple", "SCIPY", "1"));
    Fingerprint first = fingerprint("one", text);

    variables.put("INDEX", "https://me@work:new@host.test/simple");
    assertThat(fingerprint("one", text)).isEqualTo(first);
    variables.put("SCIPY", "$2");
    assertThat(fingerprint("one", text)).isNotEqualTo(first);
  }

  @Test
  void tooManyIncludedFilesAreRefused() throws IOException {
    for (int n = 0; n < 100; n++) {
      write("one/" + n, "-r " + (n + 1));
    }

    assertThatThrownBy(() -> fingerprint("one", "-r 0")).hasMessageContaining("over 100 files");
  }
}

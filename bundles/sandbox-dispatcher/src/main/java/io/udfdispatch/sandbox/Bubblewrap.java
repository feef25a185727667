package io.udfdispatch.sandbox;

import io.udfdispatch.api.Command;
import io.udfdispatch.settings.PropertyGroup;
import io.udfdispatch.supervisor.Enclosure;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Puts a command inside bwrap.
 *
 * <p>A command's variables travel under other names, and a shell inside restores them. Under their
 * own names they would act on bwrap, which is not confined, and as arguments any user could read
 * them.
 *
 * @param filter the file of a seccomp program
 */
record Bubblewrap(String program, Path filter, List<Path> visible, long tempBytes)
    implements Enclosure {
  private static final String CARRIER = "UDF_SANDBOX_";

  private static final Map<String, String> DEFAULT_VARIABLES =
      Map.of("PATH", "/usr/local/bin:/usr/bin:/bin", "HOME", "/tmp", "TMPDIR", "/tmp");

  /** Bubblewrap takes the filter as a descriptor, which Java cannot pass on but a shell can. */
  private static final String WITH_FILTER = "unset PWD; exec \"$@\" 3<\"$0\"";

  private static final String KEY_LIST = "/proc/keys";

  private static final String START =
      """
      command -v -- "$1" >/dev/null && exec "$@"
      printf '%s\\n' "The sandbox has no program $1. Give its full path, and list its folder in sandbox.paths." >&2
      exit 127
      """;

  /** The shell that starts the program has no PATH, so a bare name is looked up here. */
  static String locate(String program) {
    if (program.contains("/")) {
      return program;
    }
    return Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
        .map(folder -> new File(folder.isEmpty() ? "." : folder, program))
        .filter(file -> file.isFile() && file.canExecute())
        .map(File::getAbsolutePath)
        .findFirst()
        .orElse(program);
  }

  static void checkVariables(Command runner) {
    for (String name : runner.environment().keySet()) {
      if (!name.matches("[A-Za-z_]\\w*") || name.startsWith(CARRIER)) {
        throw PropertyGroup.invalid(
            "The runner's variable \"%s\" cannot be set in the sandbox. Use a name that a shell takes, and that does not start with %s."
                .formatted(name, CARRIER));
      }
    }
  }

  @Override
  public Command around(Command worker) {
    Map<String, String> variables = new TreeMap<>(DEFAULT_VARIABLES);
    variables.putAll(worker.environment());
    Map<String, String> carried = new HashMap<>();
    StringBuilder script = new StringBuilder();
    variables.forEach(
        (name, value) -> {
          String carrier = CARRIER + carried.size();
          carried.put(carrier, name + "=" + value);
          script.append("export \"$" + carrier + "\"; unset " + carrier + "\n");
        });
    List<String> words = confinement();
    Collections.addAll(words, "--", "/bin/sh", "-c", script + START, "sandbox");
    words.addAll(worker.words());
    return Command.of(words).withEnvironment(carried);
  }

  /** There is no --new-session: the supervisor has made one, and signals its process group. */
  private List<String> confinement() {
    String size = Long.toString(tempBytes);
    List<String> words = new ArrayList<>(List.of("/bin/sh", "-c", WITH_FILTER, filter.toString()));
    Collections.addAll(words, program, "--die-with-parent", "--seccomp", "3");
    // By itself, --unshare-all goes on without a user namespace if it cannot have one.
    Collections.addAll(words, "--unshare-all", "--unshare-user", "--disable-userns");
    Collections.addAll(words, "--cap-drop", "ALL", "--hostname", "sandbox");
    Collections.addAll(words, "--proc", "/proc", "--dev", "/dev");
    if (Files.exists(Path.of(KEY_LIST))) {
      Collections.addAll(words, "--ro-bind", "/dev/null", KEY_LIST);
    }
    Collections.addAll(words, "--size", size, "--tmpfs", "/dev/shm");
    Collections.addAll(words, "--size", size, "--tmpfs", "/tmp", "--chdir", "/tmp");
    for (Path path : visible) {
      Collections.addAll(words, "--ro-bind", path.toString(), path.toString());
    }
    // These two are memory as well, with no limit.
    Collections.addAll(words, "--remount-ro", "/dev", "--remount-ro", "/");
    return words;
  }
}

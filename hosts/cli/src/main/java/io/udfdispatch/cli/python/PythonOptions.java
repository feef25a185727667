package io.udfdispatch.cli.python;

import io.udfdispatch.api.Command;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.cli.failure.Failure;
import io.udfdispatch.cli.platform.Installation;
import io.udfdispatch.cli.platform.Sandbox;
import io.udfdispatch.support.process.HelperProgram;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Chooses the interpreter for a Python function: the one named, the active one, or one of ours. */
public final class PythonOptions {
  static final Duration PROBE_LIMIT = Duration.ofSeconds(20);

  private static final Duration BUILD_LIMIT = Duration.ofMinutes(10);

  /** What our own environment has besides the worker's needs, and a function may count on. */
  private static final Pattern EXTRA_IMPORT =
      Pattern.compile(
          "(?m)^\\s*(?:from|import)\\s+(?:[\\w. ]+,\\s*)*(pandas|numpy|cloudpickle)\\b");

  @Option(
      names = "--python",
      paramLabel = "PATH",
      description = "The interpreter for a Python function, or the folder of its environment.")
  @Nullable String python;

  @Option(
      names = "--requirements",
      paramLabel = "FILE",
      description = "Packages to add to the Python environment that udf builds, one a line.")
  @Nullable Path requirements;

  private final Map<String, String> variables;

  public PythonOptions() {
    this(System.getenv());
  }

  PythonOptions(Map<String, String> variables) {
    this.variables = variables;
  }

  public boolean isGiven() {
    return python != null || requirements != null;
  }

  /** The specification of a Python worker, whose files are in {@code folder}, for this function. */
  public WorkerSpecification worker(Path folder, Path function, String source) {
    String script = folder.resolve("udf_worker.py").toString();
    WorkerSpecification.Builder worker = reusable();
    Optional<String> interpreter = named().or(() -> active(List.of(script), source));
    if (interpreter.isPresent()) {
      return worker.runner(Command.of(interpreter.get(), script)).build();
    }
    Path environment = ownEnvironment(folder, function);
    return worker
        .verification(environmentCommand(folder, "verify", environment))
        .installation(environmentCommand(folder, "install", environment))
        // Without -s, a conda environment lets the user's own packages hide those that it has.
        .runner(Command.of(interpreterIn(environment), "-s", script))
        .build();
  }

  /** Like {@link #worker}, with what it needs in the sandbox. */
  public WorkerSpecification confinedWorker(Path folder, Path function, String source) {
    String script = folder.resolve("udf_worker.py").toString();
    // Neither PYTHONPATH nor the user's own packages will be there.
    List<String> isolated = List.of("-I", script);
    PythonRuntime runtime =
        PythonRuntime.of(
            named().or(() -> active(isolated, source)).orElseGet(() -> built(folder, function)));
    return Sandbox.showing(
        reusable().runner(Command.of(runtime.executable().toString(), script)),
        Stream.concat(runtime.paths(), Stream.of(folder)));
  }

  private static WorkerSpecification.Builder reusable() {
    return WorkerSpecification.builder()
        .initializationTimeout(Installation.COLD_START)
        .supportsReuse(true);
  }

  private Optional<String> named() {
    if (python == null) {
      return Optional.empty();
    }
    if (requirements != null) {
      throw Failure.usage(
          "udf installs nothing into the interpreter of --python. Install the packages there yourself, or leave out --python.");
    }
    String program = Files.isDirectory(Path.of(python)) ? interpreterIn(Path.of(python)) : python;
    if (program.isBlank() || (program.contains("/") && !Files.isExecutable(Path.of(program)))) {
      throw Failure.usage(
          "--python names no interpreter: there is no program '"
              + program
              + "'. Correct the path.");
    }
    return Optional.of(program);
  }

  private Optional<String> active(List<String> arguments, String source) {
    if (requirements != null) {
      return Optional.empty();
    }
    String interpreter =
        variable("VIRTUAL_ENV")
            .or(() -> variable("CONDA_PREFIX"))
            .map(prefix -> interpreterIn(Path.of(prefix)))
            .orElse("python3");
    List<String> probe = new ArrayList<>(List.of(interpreter));
    probe.addAll(arguments);
    probe.add("--verify");
    EXTRA_IMPORT
        .matcher(source)
        .results()
        .map(found -> found.group(1))
        .distinct()
        .forEach(probe::add);
    return succeeds(probe) ? Optional.of(interpreter) : Optional.empty();
  }

  private static boolean succeeds(List<String> command) {
    return HelperProgram.run(command, PROBE_LIMIT, Redirect.DISCARD).isPresent();
  }

  /** The sandbox runs no environment commands, so udf builds its fixed set of packages itself. */
  private String built(Path folder, Path function) {
    if (requirements != null) {
      throw Failure.usage(
          "--requirements would run its packages' code outside the sandbox. Build an environment yourself, and name it with --python.");
    }
    Path environment = ownEnvironment(folder, function);
    if (!succeeds(environmentCommand(folder, "verify", environment).words())) {
      System.err.println("Building a Python environment in " + environment + ", once...");
      // Installers take modules and settings from the working folder, which may be the function's.
      ProcessBuilder install =
          new ProcessBuilder(environmentCommand(folder, "install", environment).words())
              .directory(folder.toFile())
              .redirectError(Redirect.INHERIT);
      if (HelperProgram.run(install, BUILD_LIMIT).isEmpty()) {
        throw Failure.ofWorker("There is no Python environment. Name one with --python.");
      }
    }
    return interpreterIn(environment);
  }

  /**
   * Each list of requirements has its own, for each state of pip's settings and of local code. So a
   * change never disturbs a run under way.
   */
  private Path ownEnvironment(Path folder, Path function) {
    Path cache =
        variable("XDG_CACHE_HOME")
            .map(Path::of)
            .orElseGet(
                () -> Path.of(variable("HOME").orElse(System.getProperty("user.home")), ".cache"));
    Path parent = cache.toAbsolutePath().resolve("udf-dispatch/python");
    Requirements.Fingerprint fingerprint =
        requirements == null
            ? new Requirements.Fingerprint("default", "")
            : Requirements.fingerprint(
                requirements, Path.of("").toAbsolutePath(), variables, function);
    String settings = pipSettings(folder, parent);
    String name = fingerprint.list() + (settings.isEmpty() ? "" : "-" + settings);
    return fingerprint.edition().isEmpty()
        ? parent.resolve(name)
        : EnvironmentVersions.use(parent, name, fingerprint.edition());
  }

  /** If the script fails here, it fails again when it verifies, and then its error is shown. */
  private String pipSettings(Path folder, Path parent) {
    ProcessBuilder script =
        new ProcessBuilder(environmentCommand(folder, "settings", parent).words())
            .redirectError(Redirect.DISCARD);
    script.environment().putAll(variables);
    return HelperProgram.run(script, PROBE_LIMIT).orElse("").strip();
  }

  private Command environmentCommand(Path folder, String action, Path environment) {
    List<String> arguments = new ArrayList<>(List.of(action, environment.toString()));
    if (requirements != null) {
      arguments.add(requirements.toAbsolutePath().toString());
    }
    return Command.of("sh", folder.resolve("environment.sh").toString()).withArguments(arguments);
  }

  private static String interpreterIn(Path environment) {
    return environment.resolve("bin/python").toString();
  }

  private Optional<String> variable(String name) {
    return Optional.ofNullable(variables.get(name)).filter(value -> !value.isEmpty());
  }
}

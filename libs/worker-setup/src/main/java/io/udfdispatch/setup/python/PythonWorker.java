package io.udfdispatch.setup.python;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.udfdispatch.api.Command;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.setup.OwnWorkers;
import io.udfdispatch.setup.Sandbox;
import io.udfdispatch.setup.UserFiles;
import io.udfdispatch.support.process.HelperProgram;
import io.udfdispatch.support.process.PythonRuntime;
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

/** Specifies our Python worker, on the named interpreter, the active one, or one that we build. */
public final class PythonWorker {
  public static final String SCRIPT = "udf_worker.py";

  static final Duration PROBE_LIMIT = Duration.ofSeconds(20);

  private static final Duration BUILD_LIMIT = Duration.ofMinutes(10);

  /**
   * Packages that our own environment has. The active one is used only if it has those imported.
   */
  private static final Pattern EXTRA_IMPORT =
      Pattern.compile(
          "(?m)^\\s*(?:from|import)\\s+(?:[\\w. ]+,\\s*)*(pandas|numpy|cloudpickle)\\b");

  private final Path folder;
  private final @Nullable String python;
  private final @Nullable Path requirements;
  private final PythonChoice.Words words;
  private final Map<String, String> variables;

  /**
   * Does nothing until a specification is asked for.
   *
   * @param folder holds the worker's own files
   * @param variables the environment variables, which name the active Python and the cache
   */
  public PythonWorker(Path folder, PythonChoice choice, Map<String, String> variables) {
    this.folder = folder;
    python = choice.interpreter();
    requirements = choice.requirements();
    words = choice.words();
    this.variables = variables;
  }

  /** The worker for a function, whose file need not exist. */
  public WorkerSpecification specificationFor(Udf function, Path file, boolean isSandboxed) {
    String source = UTF_8.decode(function.payload()).toString();
    PythonWorker worker = withHeaderOf(file, source);
    return isSandboxed ? worker.sandboxed(file, source) : worker.specification(file, source);
  }

  /** Takes the requirements from the file's own header, unless the user has chosen otherwise. */
  private PythonWorker withHeaderOf(Path function, String source) {
    List<String> listed =
        python == null && requirements == null
            ? ScriptHeader.dependencies(function, source)
            : List.of();
    return listed.isEmpty()
        ? this
        : new PythonWorker(
            folder,
            new PythonChoice(null, ScriptHeader.save(listed, environments()), words),
            variables);
  }

  /** The worker for the function in this file, whose text is {@code source}. */
  WorkerSpecification specification(Path function, String source) {
    String script = folder.resolve(SCRIPT).toString();
    WorkerSpecification.Builder worker = reusable();
    Optional<String> interpreter = named().or(() -> active(List.of(script), source));
    if (interpreter.isPresent()) {
      return worker.runner(Command.of(interpreter.get(), script)).build();
    }
    Path environment = ownEnvironment(function);
    return worker
        .verification(environmentCommand("verify", environment))
        .installation(environmentCommand("install", environment))
        // Without -s, a conda environment lets the user's own packages hide those that it has.
        .runner(Command.of(interpreterIn(environment), "-s", script))
        .build();
  }

  /** Like {@link #specification}, with what it needs in the sandbox. */
  WorkerSpecification sandboxed(Path function, String source) {
    String script = folder.resolve(SCRIPT).toString();
    // Neither PYTHONPATH nor the user's own packages will be there.
    List<String> isolated = List.of("-I", script);
    String interpreter =
        named().or(() -> active(isolated, source)).orElseGet(() -> built(function));
    PythonRuntime runtime =
        PythonRuntime.of(interpreter, PROBE_LIMIT)
            .orElseThrow(
                () ->
                    UdfException.of(
                        Kind.INVALID_SPECIFICATION,
                        "%s did not say where it is installed. Name a working one with %s."
                            .formatted(interpreter, words.interpreter())));
    return Sandbox.withReadable(
        reusable().runner(Command.of(runtime.executable().toString(), script)),
        Stream.concat(runtime.paths(), Stream.of(folder)));
  }

  private static WorkerSpecification.Builder reusable() {
    return WorkerSpecification.builder()
        .initializationTimeout(OwnWorkers.COLD_START)
        .supportsReuse(true);
  }

  private Optional<String> named() {
    if (python == null) {
      return Optional.empty();
    }
    if (requirements != null) {
      throw UdfException.of(
          Kind.INVALID_SPECIFICATION,
          "Nothing is installed into the interpreter of %1$s. Install the packages there yourself, or leave out %1$s."
              .formatted(words.interpreter()));
    }
    String program = Files.isDirectory(Path.of(python)) ? interpreterIn(Path.of(python)) : python;
    if (program.isBlank() || (program.contains("/") && !Files.isExecutable(Path.of(program)))) {
      throw UdfException.of(
          Kind.INVALID_SPECIFICATION,
          "%s names no interpreter: there is no program '%s'. Correct the path."
              .formatted(words.interpreter(), program));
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

  /** The sandbox runs no environment commands, so this builds the fixed set of packages itself. */
  private String built(Path function) {
    if (requirements != null) {
      throw UdfException.of(
          Kind.INVALID_SPECIFICATION,
          "%s, or a script's header, would run its packages' code outside the sandbox. Build an environment yourself, and name it with %s."
              .formatted(words.requirements(), words.interpreter()));
    }
    Path environment = ownEnvironment(function);
    if (!succeeds(environmentCommand("verify", environment).words())) {
      words.notes().accept("Building a Python environment in " + environment + ", once...");
      // Installers take modules and settings from the working folder, which may be the function's.
      ProcessBuilder install =
          new ProcessBuilder(environmentCommand("install", environment).words())
              .directory(folder.toFile())
              .redirectError(Redirect.INHERIT);
      if (HelperProgram.run(install, BUILD_LIMIT).isEmpty()) {
        throw UdfException.of(
            Kind.ENVIRONMENT,
            "There is no Python environment. Name one with " + words.interpreter() + ".");
      }
    }
    return interpreterIn(environment);
  }

  /**
   * The folder of the environment that we build. It changes with the requirements, pip's settings
   * and local packages, so that a change never disturbs a run that is under way.
   */
  private Path ownEnvironment(Path function) {
    Path parent = environments();
    Requirements.Fingerprint fingerprint =
        requirements == null
            ? new Requirements.Fingerprint("default", "")
            : Requirements.fingerprint(
                requirements, Path.of("").toAbsolutePath(), variables, function);
    String settings = pipSettings(parent);
    String name = fingerprint.list() + (settings.isEmpty() ? "" : "-" + settings);
    return fingerprint.version().isEmpty()
        ? parent.resolve(name)
        : EnvironmentVersions.use(parent, name, fingerprint.version());
  }

  private Path environments() {
    return UserFiles.cache(variables).resolve("python");
  }

  /** If the script fails here, it fails again when it verifies, and then its error is shown. */
  private String pipSettings(Path parent) {
    ProcessBuilder script =
        new ProcessBuilder(environmentCommand("settings", parent).words())
            .redirectError(Redirect.DISCARD);
    script.environment().putAll(variables);
    return HelperProgram.run(script, PROBE_LIMIT).orElse("").strip();
  }

  private Command environmentCommand(String action, Path environment) {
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

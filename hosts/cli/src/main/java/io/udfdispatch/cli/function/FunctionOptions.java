package io.udfdispatch.cli.function;

import io.udfdispatch.api.Udf;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.cli.failure.Failure;
import io.udfdispatch.cli.platform.Installation;
import io.udfdispatch.embedded.Platform;
import io.udfdispatch.setup.FunctionFiles;
import io.udfdispatch.setup.OwnWorkers;
import io.udfdispatch.setup.Sandbox;
import io.udfdispatch.setup.python.PythonChoice;
import io.udfdispatch.setup.python.PythonWorker;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The arguments that say which function to run, and on what worker. */
public final class FunctionOptions {
  private static final PythonChoice.Words WORDS =
      new PythonChoice.Words("--python", "--requirements", note -> System.err.println(note));
  private static final Pattern CLASS_IN_JAR = Pattern.compile("(?is)(.+\\.jar):([^/]+)");

  private static final Pattern NAME_IN_PYTHON_FILE = Pattern.compile("(?s)(.+\\.py)(?::([^/:]+))?");
  private static final String FORMS = "f.py:name, F.java or lib.jar:com.acme.F";

  @Parameters(arity = "0..1", paramLabel = "FUNCTION", description = "The function: " + FORMS + ".")
  @Nullable String function;

  @Option(
      names = "--spec",
      paramLabel = "FILE",
      description = "The specification of a worker to use in place of ours.")
  @Nullable Path specification;

  @Option(
      names = "--payload",
      paramLabel = "FILE",
      description = "The function as that worker takes it, in place of FUNCTION.")
  @Nullable Path payload;

  @Option(
      names = "--payload-format",
      paramLabel = "TAG",
      description = "The name by which the worker knows the payload's format.")
  @Nullable String payloadFormat;

  @Option(
      names = "--dispatcher",
      paramLabel = "NAME",
      description = "Uses this dispatcher and no other. 'udf dispatchers' lists them.")
  @Nullable String dispatcher;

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

  /** Reads the function's file. */
  public Udf.Builder function() {
    boolean hasPythonFlag = python != null || requirements != null;
    if (hasPythonFlag && (specification != null || pythonFunction().isEmpty())) {
      throw Failure.usage(
          "--python and --requirements are for f.py:name without --spec. Leave them out.");
    }
    if (function != null) {
      if (payload != null || payloadFormat != null) {
        throw Failure.usage("Give either FUNCTION or --payload with --payload-format, not both.");
      }
      String named = function;
      return pythonFunction().map(PythonFunction::read).orElseGet(() -> javaFunction(named));
    }
    if (specification == null && payload == null && payloadFormat == null) {
      throw Failure.usage(
          "Name a function as in " + FORMS + ", or give --spec, --payload and --payload-format.");
    }
    if (specification == null || payload == null) {
      throw missing(specification == null ? "--spec" : "--payload");
    }
    if (payloadFormat == null || payloadFormat.isEmpty()) {
      throw missing("--payload-format");
    }
    return FunctionFiles.inFormat(payloadFormat, payload);
  }

  public boolean runsOnOurWorker() {
    return specification == null;
  }

  /** Whether the user has left the choice of a dispatcher to us. */
  public boolean takesAnyDispatcher() {
    return specification == null && dispatcher == null;
  }

  public boolean isPython() {
    return pythonFunction().isPresent();
  }

  public boolean isLocalPython() {
    return runsOnOurWorker() && isPython() && !Sandbox.NAME.equals(dispatcher);
  }

  /**
   * The worker's specification, pinned to the dispatcher that was asked for.
   *
   * @param loaded what {@link #function} has read
   * @param platform asked for as late as possible, so that the search for a Python need not wait
   */
  public WorkerSpecification worker(Udf loaded, Supplier<Platform> platform) {
    WorkerSpecification worker =
        specification == null
            ? ownWorker(loaded)
            : platform.get().specificationReader().read(specification);
    if (dispatcher == null) {
      return worker;
    }
    worker =
        OwnWorkers.pinnedTo(
            dispatcher,
            worker,
            pinned ->
                Failure.usage(
                    "%s pins the dispatcher %s, which --dispatcher %s cannot override. Leave out the flag."
                        .formatted(specification, pinned, dispatcher)));
    return specification == null
        ? OwnWorkers.firstAccepted(OwnWorkers.onEachTransport(worker), platform.get().manager())
        : worker;
  }

  private WorkerSpecification ownWorker(Udf loaded) {
    Optional<PythonFunction> named = pythonFunction();
    boolean sandboxed = Sandbox.NAME.equals(dispatcher);
    if (named.isEmpty()) {
      return sandboxed ? Installation.sandboxedJavaWorker() : Installation.javaWorker();
    }
    PythonChoice choice = new PythonChoice(python, requirements, WORDS);
    return new PythonWorker(Installation.pythonWorkerFolder(), choice, System.getenv())
        .specificationFor(loaded, named.get().file(), sandboxed);
  }

  private Optional<PythonFunction> pythonFunction() {
    Matcher named = NAME_IN_PYTHON_FILE.matcher(function == null ? "" : function);
    return named.matches()
        ? Optional.of(
            new PythonFunction(Path.of(named.group(1)), Objects.toString(named.group(2), "")))
        : Optional.empty();
  }

  /** The name is empty for the file's only function. */
  private record PythonFunction(Path file, String name) {
    Udf.Builder read() {
      return FunctionFiles.python(file, name);
    }
  }

  private static Udf.Builder javaFunction(String function) {
    Matcher classInJar = CLASS_IN_JAR.matcher(function);
    if (classInJar.matches()) {
      return FunctionFiles.javaClass(Path.of(classInJar.group(1)), classInJar.group(2));
    }
    if (function.endsWith(".java")) {
      return FunctionFiles.javaSource(Path.of(function));
    }
    throw Failure.usage("Cannot run '" + function + "'. Name a function as in " + FORMS + ".");
  }

  private static Failure missing(String flag) {
    return Failure.usage(
        flag + " is missing. Without FUNCTION, give --spec, --payload and --payload-format.");
  }
}

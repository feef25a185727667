package io.udfdispatch.cli.function;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.udfdispatch.api.DispatcherManager;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.api.WorkerSpecification.Connection;
import io.udfdispatch.cli.arguments.UserFiles;
import io.udfdispatch.cli.failure.Failure;
import io.udfdispatch.cli.platform.Installation;
import io.udfdispatch.cli.platform.Sandbox;
import io.udfdispatch.cli.python.PythonWorker;
import io.udfdispatch.embedded.Platform;
import io.udfdispatch.validation.WorkerKeys;
import java.nio.file.Path;
import java.util.List;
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
  private static final long MAX_PAYLOAD_BYTES = 1L << 30;
  private static final Pattern CLASS_IN_JAR = Pattern.compile("(?is)(.+\\.jar):([^/]+)");

  private static final Pattern NAME_IN_PYTHON_FILE = Pattern.compile("(?s)(.+\\.py)(:[^/:]+)?");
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
    return fromFile(payloadFormat, payload);
  }

  public boolean runsOnOurWorker() {
    return specification == null;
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
   * @param platform asked for as late as possible, so that the search for a Python need not wait
   */
  public WorkerSpecification worker(Supplier<Platform> platform) {
    WorkerSpecification worker =
        specification == null
            ? ownWorker()
            : platform.get().specificationReader().read(specification);
    if (dispatcher == null) {
      return worker;
    }
    String pinned = worker.properties().getOrDefault(WorkerSpecification.DISPATCHER, dispatcher);
    if (!pinned.equals(dispatcher)) {
      throw Failure.usage(
          "%s pins the dispatcher %s, which --dispatcher %s cannot override. Leave out the flag."
              .formatted(specification, pinned, dispatcher));
    }
    worker = worker.toBuilder().property(WorkerSpecification.DISPATCHER, dispatcher).build();
    return specification == null ? onAcceptedTransport(worker, platform.get().manager()) : worker;
  }

  /**
   * Our workers speak every transport, so they take the fastest that the dispatcher accepts. If it
   * accepts none, they take the first, and the session fails with the dispatcher's reason.
   */
  private static WorkerSpecification onAcceptedTransport(
      WorkerSpecification worker, DispatcherManager manager) {
    List<WorkerSpecification> fastestFirst =
        List.of(
            worker.toBuilder().property(WorkerSpecification.TRANSPORT, "stdio").build(),
            worker.toBuilder().connection(Connection.UNIX_DOMAIN_SOCKET).build(),
            worker.toBuilder().connection(Connection.TCP).build());
    return fastestFirst.stream()
        .filter(candidate -> manager.explain(candidate).chosen().isPresent())
        .findFirst()
        .orElse(fastestFirst.get(0));
  }

  private WorkerSpecification ownWorker() {
    Optional<PythonFunction> named = pythonFunction();
    boolean sandboxed = Sandbox.NAME.equals(dispatcher);
    if (named.isEmpty()) {
      return sandboxed ? Installation.sandboxedJavaWorker() : Installation.javaWorker();
    }
    Path file = named.get().file();
    String source = new String(UserFiles.read(file, MAX_PAYLOAD_BYTES), UTF_8);
    PythonWorker worker =
        new PythonWorker(Installation.pythonWorkerFolder(), python, requirements, System.getenv())
            .withHeaderOf(file, source);
    return sandboxed ? worker.sandboxed(file, source) : worker.specification(file, source);
  }

  private Optional<PythonFunction> pythonFunction() {
    Matcher named = NAME_IN_PYTHON_FILE.matcher(function == null ? "" : function);
    return named.matches()
        ? Optional.of(
            new PythonFunction(Path.of(named.group(1)), Objects.toString(named.group(2), "")))
        : Optional.empty();
  }

  /** The suffix is a colon and the function's name, or empty for the file's only function. */
  private record PythonFunction(Path file, String suffix) {
    Udf.Builder read() {
      return fromFile("python-source", file)
          .name(file.getFileName() + suffix)
          .sessionConf(WorkerKeys.PYTHON_FILE, file.toAbsolutePath().toString());
    }
  }

  private static Udf.Builder javaFunction(String function) {
    Matcher classInJar = CLASS_IN_JAR.matcher(function);
    if (classInJar.matches()) {
      return fromFile("java-jar", Path.of(classInJar.group(1))).name(classInJar.group(2));
    }
    if (function.endsWith(".java")) {
      return fromFile("java-source", Path.of(function));
    }
    throw Failure.usage("Cannot run '" + function + "'. Name a function as in " + FORMS + ".");
  }

  private static Udf.Builder fromFile(String format, Path file) {
    return Udf.builder(format, UserFiles.read(file, MAX_PAYLOAD_BYTES))
        .name(String.valueOf(file.getFileName()));
  }

  private static Failure missing(String flag) {
    return Failure.usage(
        flag + " is missing. Without FUNCTION, give --spec, --payload and --payload-format.");
  }
}

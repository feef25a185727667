package io.udfdispatch.functions.open;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.udfdispatch.api.Command;
import io.udfdispatch.api.DispatcherManager;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.functions.FunctionBuilder;
import io.udfdispatch.functions.FunctionHandle;
import io.udfdispatch.functions.GenericType;
import io.udfdispatch.functions.calls.Route;
import io.udfdispatch.functions.calls.Terms;
import io.udfdispatch.functions.types.Dialect;
import io.udfdispatch.functions.types.Mappings;
import io.udfdispatch.setup.OwnWorkers;
import io.udfdispatch.setup.Sandbox;
import io.udfdispatch.setup.python.PythonChoice;
import io.udfdispatch.validation.WorkerKeys;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Collects a handle's options. */
final class Builder implements FunctionBuilder {
  private static final int MOST_WORKERS = 1024;
  private static final int MOST_DEFAULT_WORKERS = 4;
  private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(30);
  private static final Duration LONGEST_TIMEOUT = Duration.ofDays(365);
  private static final PythonChoice.Words WORDS =
      new PythonChoice.Words(
          "interpreter(path)",
          "requirements(file)",
          note -> LoggerFactory.getLogger("io.udfdispatch.functions").info("{}", note));

  private final DispatcherManager manager;
  private final Target target;
  private final OpenHandles handles;
  private final Map<String, ParameterText> parameters = new TreeMap<>();
  private WorkerScope scope = WorkerScope.DEFAULT;
  private @Nullable String interpreter;
  private @Nullable Path requirements;
  private @Nullable String dispatcher;
  private Duration timeout = DEFAULT_TIMEOUT;
  private int workers = Math.min(Runtime.getRuntime().availableProcessors(), MOST_DEFAULT_WORKERS);
  private boolean isBatched;
  private boolean isRepeatable;

  Builder(DispatcherManager manager, Target target, OpenHandles handles) {
    this.manager = manager;
    this.target = target;
    this.handles = handles;
  }

  @Override
  public FunctionBuilder scope(WorkerScope scope) {
    this.scope = requireNonNull(scope);
    return this;
  }

  @Override
  public FunctionBuilder interpreter(Path python) {
    requirePython("interpreter");
    interpreter = python.toString();
    return this;
  }

  @Override
  public FunctionBuilder requirements(Path file) {
    requirePython("requirements");
    requirements = requireNonNull(file);
    return this;
  }

  private void requirePython(String option) {
    if (!(target instanceof Target.Python)) {
      throw new IllegalStateException(option + " is for a function from Functions.python.");
    }
  }

  @Override
  public FunctionBuilder parameter(String name, Object value) {
    parameters.put(name, ParameterText.of(name, value));
    return this;
  }

  @Override
  public FunctionBuilder timeout(Duration timeout) {
    if (timeout.isNegative() || timeout.isZero()) {
      throw new IllegalArgumentException("A time-out must be positive, not " + timeout + ".");
    }
    this.timeout = timeout.compareTo(LONGEST_TIMEOUT) > 0 ? LONGEST_TIMEOUT : timeout;
    return this;
  }

  @Override
  public FunctionBuilder workers(int most) {
    if (most < 1 || most > MOST_WORKERS) {
      throw new IllegalArgumentException("workers must be from 1 to 1,024, not " + most + ".");
    }
    workers = most;
    return this;
  }

  @Override
  public FunctionBuilder dispatcher(String name) {
    dispatcher = requireNonNull(name);
    return this;
  }

  @Override
  public FunctionBuilder batched() {
    isBatched = true;
    return this;
  }

  @Override
  public FunctionBuilder repeatable() {
    isRepeatable = true;
    return this;
  }

  @Override
  public <I extends @Nullable Object, O extends @Nullable Object> FunctionHandle<I, O> open(
      GenericType<I> input, GenericType<O> output) {
    // Refuses a type before any environment is built for it.
    List.of(input, output).forEach(type -> Mappings.of(type.type(), Dialect.ARROW));
    return open(handshake -> handshake.forValues(input.type(), output.type(), isBatched));
  }

  @Override
  public FunctionHandle<VectorSchemaRoot, VectorSchemaRoot> openVectors(
      Schema input, BufferAllocator allocator) {
    return open(VectorHandshake.of(input, requireNonNull(allocator)));
  }

  private <I extends @Nullable Object, O extends @Nullable Object> FunctionHandle<I, O> open(
      Function<Handshake, Handshake.Agreement> agree) {
    Udf.Builder given = target.function();
    parameters.forEach((name, value) -> value.addTo(given, name));
    given.sessionConf(WorkerKeys.KEEP_ORDER, Boolean.toString(isBatched));
    // A rate in the function's decorator holds for all the handle's workers together.
    Udf function = given.sessionConf(WorkerKeys.SHARE, "0/" + workers).build();
    Route route = new Route(manager, choices(function), scope);
    Handshake.Agreement agreed =
        agree.apply(new Handshake(route, function, timeout, !parameters.isEmpty()));
    return handles.open(
        new Terms(
            route,
            agreed.function(),
            agreed.codec(),
            agreed.batching(),
            timeout,
            workers,
            isRepeatable));
  }

  private List<WorkerSpecification> choices(Udf function) {
    PythonChoice python = new PythonChoice(interpreter, requirements, WORDS);
    WorkerSpecification found = target.worker(function, python, Sandbox.NAME.equals(dispatcher));
    if (dispatcher != null) {
      found =
          OwnWorkers.pinnedTo(
              dispatcher,
              found,
              pinned ->
                  new IllegalArgumentException(
                      "The specification pins the dispatcher %s, and not %s."
                          .formatted(pinned, dispatcher)));
    }
    if (target instanceof Target.Given) {
      return List.of(found);
    }
    // A lane needs a process of its own. So does each function, since a worker keeps only a few.
    Command runner =
        found.runner().orElseThrow().withEnvironment(Map.of("UDF_FUNCTION", identity(function)));
    return OwnWorkers.onEachTransport(
        found.toBuilder().supportsConcurrentUdfs(false).runner(runner).build());
  }

  private static String identity(Udf function) {
    String facts =
        function.name() + function.payloadCrc32() + new TreeMap<>(function.sessionConf());
    return UUID.nameUUIDFromBytes(facts.getBytes(UTF_8)).toString();
  }
}

package io.udfdispatch.arrow.session;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.api.Udf;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.arrow.ArrowDataException;
import io.udfdispatch.arrow.DirectMemory;
import io.udfdispatch.arrow.Schemas;
import io.udfdispatch.arrow.call.ArrowCall;
import io.udfdispatch.arrow.call.BatchFeed;
import io.udfdispatch.arrow.call.BatchReader;
import io.udfdispatch.arrow.call.RejectingReader;
import io.udfdispatch.arrow.groups.GroupKeys;
import io.udfdispatch.validation.Addition;
import io.udfdispatch.validation.WorkerKeys;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A function that takes and gives Arrow vectors. Immutable, so one may serve many sessions at once.
 *
 * <pre>{@code
 * VectorFunction function = VectorFunction.of(Udf.builder(format, payload), schema);
 * try (WorkerSession session = manager.open(specification, scope, function.udf());
 *     VectorResult result = function.apply(session, VectorSource.of(batch), allocator)) {
 *   for (var output = result.next(); output.isPresent(); output = result.next()) {
 *     consume(output.get());
 *   }
 * }
 * }</pre>
 */
public final class VectorFunction {
  private final ArrowCall call;
  private final Schema input;
  private final @Nullable Schema output;
  private final @Nullable List<String> groupKeys;

  private VectorFunction(Udf.Builder function, Schema input, @Nullable Schema output) {
    this(function, input, output, null);
  }

  private VectorFunction(
      Udf.Builder function,
      Schema input,
      @Nullable Schema output,
      @Nullable List<String> groupKeys) {
    this.output = output;
    this.groupKeys = groupKeys;
    if (!DirectMemory.isReachable()) {
      throw new IllegalStateException(DirectMemory.REPAIR);
    }
    this.input = supported(input);
    call =
        new ArrowCall(
            function,
            input,
            output == null ? null : supported(output),
            groupKeys == null ? Set.of() : Set.of(Addition.GROUPS),
            new ToUdfException());
  }

  /**
   * A function whose worker infers the output's schema, as the Java and Python workers can.
   *
   * @param function has its schemas set by this call, and must not be used again
   * @throws IllegalArgumentException if Arrow Java does not support a field's type
   * @throws IllegalStateException if the JVM lacks the flag that Arrow needs, which it names
   */
  public static VectorFunction of(Udf.Builder function, Schema input) {
    return new VectorFunction(function, input, null);
  }

  /**
   * A function whose output must have the given schema. Any worker can run it.
   *
   * @param function has its schemas set by this call, and must not be used again
   * @throws IllegalArgumentException if Arrow Java does not support a field's type
   * @throws IllegalStateException if the JVM lacks the flag that Arrow needs, which it names
   */
  public static VectorFunction of(Udf.Builder function, Schema input, Schema output) {
    return new VectorFunction(function, input, requireNonNull(output));
  }

  /**
   * A function that is called once for each group. The source must give a group's rows one after
   * the other, in any number of batches. Without columns, all rows are one group.
   *
   * @throws IllegalStateException if this function has groups already
   * @since 1.1
   */
  public VectorFunction groupedBy(List<String> columns) {
    if (groupKeys != null) {
      throw new IllegalStateException("The function has groups already.");
    }
    Udf.Builder function = udf().toBuilder();
    for (int index = 0; index < columns.size(); index++) {
      function.sessionConf(WorkerKeys.GROUP_BY + index, columns.get(index));
    }
    return new VectorFunction(function, input, output, List.copyOf(columns));
  }

  /**
   * This function with a named argument for it or its constructor, as {@code --param} gives one.
   * The worker converts the text to the parameter's type.
   *
   * @since 1.1
   */
  public VectorFunction withParameter(String name, String value) {
    Udf.Builder function =
        udf().toBuilder().sessionConf(WorkerKeys.PARAMETER + requireNonNull(name), value);
    return new VectorFunction(function, input, output, groupKeys);
  }

  /** What to open a session with. */
  public Udf udf() {
    return call.udf();
  }

  /**
   * Sends input, and blocks until the first batch of output is there or the function has finished.
   *
   * <p>Inputs and outputs are not paired, and input is read ahead, so it cannot depend on output. A
   * batch without rows is left out, and a large one is sent in parts. Dictionaries are decoded for
   * a worker that does not take them.
   *
   * @param session opened with {@link #udf}, and not yet pulled from. The caller still closes it.
   * @param source batches with the names and types of the input schema. What it throws is rethrown.
   * @param allocator for the output
   * @return the output, which the caller closes before the allocator
   * @throws UdfException if the session fails; of kind {@link Kind#INPUT} if a batch is not as the
   *     input schema says, and {@link Kind#PROTOCOL} if the output is malformed, is not as
   *     declared, or has no known schema
   */
  public VectorResult apply(WorkerSession session, VectorSource source, BufferAllocator allocator) {
    SourceCursor table = new SourceCursor(source, input);
    BatchFeed feed =
        groupKeys == null
            ? call.feed(session, table, Integer.MAX_VALUE, allocator)
            : call.feedGroups(
                session, table, keys(groupKeys, allocator), Integer.MAX_VALUE, allocator);
    BatchReader reader = call.read(session, feed, () -> false, receipt -> {}, allocator);
    return new Result(reader, reader::close);
  }

  /**
   * Like {@link #apply}, but leaves out the rows on which the function throws, crashes its worker,
   * or exceeds its progress time-out. To find such a row, the function may be called again on its
   * neighbours, so it must be safe to repeat. It stays loaded until the result has ended, and a
   * class is closed then.
   *
   * @param sessions opens one for the given function, at first and after each failure. The result
   *     closes them.
   * @param rejected gets those rows in their order, on the thread that reads the result. What it
   *     throws ends the result, so that is the way to set a limit.
   * @throws IllegalStateException if no output schema was given, or the function has groups
   * @throws UdfException as {@link #apply} does, for a failure that no row has caused
   * @since 1.1
   */
  public VectorResult applyRejecting(
      Function<Udf, WorkerSession> sessions,
      VectorSource source,
      Consumer<RejectedRow> rejected,
      BufferAllocator allocator) {
    if (output == null || groupKeys != null) {
      throw new IllegalStateException(
          "To reject rows, a function needs an output schema, and no groups.");
    }
    Udf.Builder function =
        udf().toBuilder()
            .sessionConf(WorkerKeys.REJECTS, "true")
            .sessionConf(WorkerKeys.KEEP_FUNCTION, WorkerKeys.UNTIL_FINISH);
    ArrowCall rejecting =
        new ArrowCall(function, input, output, Set.of(Addition.RECEIPTS), new ToUdfException());
    CopyingCursor table = new CopyingCursor(new SourceCursor(source, input), allocator);
    try {
      RejectingReader reader =
          new RejectingReader(
              rejecting,
              table,
              Integer.MAX_VALUE,
              new Restarts(rejecting, sessions, rejected, allocator),
              allocator);
      return new Result(
          reader,
          () -> {
            reader.close();
            table.close();
          });
    } catch (RuntimeException | Error failure) {
      table.close();
      throw failure;
    }
  }

  private GroupKeys keys(List<String> columns, BufferAllocator allocator) {
    try {
      return new GroupKeys(input, columns, allocator);
    } catch (ArrowDataException failure) {
      throw new ToUdfException().badInput(failure);
    }
  }

  private static Schema supported(Schema schema) {
    try {
      Schemas.requireSupported(schema);
      return schema;
    } catch (ArrowDataException failure) {
      throw new IllegalArgumentException(failure.getMessage(), failure);
    }
  }

  /** Callers see only exported types, so every failure is a {@link UdfException}. */
  private static final class ToUdfException implements ArrowCall.FailureTranslator {
    @Override
    public UdfException noOutputSchema() {
      return UdfException.of(
          Kind.PROTOCOL,
          "This worker does not say which columns it returns. Give VectorFunction.of an output schema.");
    }

    @Override
    public UdfException badInput(ArrowDataException failure) {
      return failure(Kind.INPUT, "Cannot send the input. ", failure);
    }

    @Override
    public UdfException badOutput(ArrowDataException failure) {
      return failure(Kind.PROTOCOL, "Cannot read the worker's output. ", failure);
    }

    @Override
    public UdfException badValue(ArrowDataException failure) {
      return failure(Kind.PROTOCOL, "The function's result is not valid. ", failure);
    }

    private static UdfException failure(Kind kind, String headline, ArrowDataException cause) {
      return UdfException.builder(kind, headline + cause.getMessage()).cause(cause).build();
    }
  }
}

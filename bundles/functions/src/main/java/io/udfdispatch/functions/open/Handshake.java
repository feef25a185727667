package io.udfdispatch.functions.open;

import io.udfdispatch.api.InputSource;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.functions.calls.Codec;
import io.udfdispatch.functions.calls.Route;
import io.udfdispatch.functions.calls.Terms.Batching;
import io.udfdispatch.functions.codec.ValueCodec;
import io.udfdispatch.functions.types.Dialect;
import io.udfdispatch.validation.Addition;
import io.udfdispatch.validation.WorkerKeys;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;

/**
 * Has a worker load the function, and learns from its answers how that can be called. The function
 * stays loaded, so only the first of these sessions takes time.
 */
record Handshake(Route route, Udf function, Duration timeout, boolean hasParameters) {
  /** The handle ends an overdue call itself. The session's own limit then bounds only loading. */
  private static final Duration TIMEOUT_MARGIN = Duration.ofSeconds(5);

  /** The function is what each of the handle's sessions is opened with. */
  record Agreement(Udf function, Codec codec, Batching batching) {}

  Agreement forValues(Type input, Type output, boolean isBatched) {
    if (function.format().startsWith("python-") && function.outputSchema().isEmpty()) {
      ValueCodec rows = codec(input, output, Dialect.PYTHON_ROWS);
      Udf asRows =
          offering(Addition.ROW_CALLS, Addition.ASYNC)
              .inputSchema(rows.inputSchema())
              .outputSchema(rows.outputSchema())
              .build();
      Set<Addition> agreed = load(asRows);
      if (agreed.contains(Addition.ROW_CALLS)) {
        return new Agreement(
            asRows, rows, agreed.contains(Addition.ASYNC) ? Batching.AT_ONCE : Batching.IN_TURN);
      }
    }
    ValueCodec tables = codec(input, output, Dialect.ARROW);
    return new Agreement(
        onTables(tables.inputSchema(), Optional.of(tables.outputSchema())),
        tables,
        isBatched ? Batching.AT_ONCE : Batching.NONE);
  }

  private ValueCodec codec(Type input, Type output, Dialect dialect) {
    return new ValueCodec(function.name(), input, output, dialect, function.outputSchema());
  }

  /** The output's schema is the user's, or else the worker's, or else the one given here. */
  Udf onTables(byte[] inputSchema, Optional<byte[]> outputSchema) {
    Udf.Builder declared = offering(Addition.RECEIPTS).inputSchema(inputSchema);
    if (function.outputSchema().isEmpty()) {
      Udf inferring =
          offering(Addition.RECEIPTS, Addition.INFER_OUTPUT_SCHEMA, Addition.SCHEMA_CHANGES)
              .inputSchema(inputSchema)
              .build();
      if (infers(inferring)) {
        return inferring;
      }
      declared.outputSchema(
          outputSchema.orElseThrow(
              () ->
                  UdfException.of(
                      Kind.PROTOCOL,
                      "This worker does not say which columns it returns. Give the Udf an output schema.")));
    }
    load(declared.build());
    return declared.build();
  }

  private boolean infers(Udf inferring) {
    try {
      return load(inferring).contains(Addition.INFER_OUTPUT_SCHEMA);
    } catch (UdfException failure) {
      // A worker may insist on a schema.
      if (failure.kind() == Kind.PROTOCOL || failure.kind() == Kind.WORKER) {
        return false;
      }
      throw failure;
    }
  }

  private Udf.Builder offering(Addition first, Addition... more) {
    Udf.Builder udf =
        function.toBuilder()
            .progressTimeout(timeout.plus(TIMEOUT_MARGIN))
            .sessionConf(WorkerKeys.KEEP_FUNCTION, WorkerKeys.ALWAYS)
            .sessionConf(WorkerKeys.SKIP_EMPTY, "true");
    Set<Addition> additions = EnumSet.of(first, more);
    additions.add(Addition.PARAMETERS);
    Addition.offer(additions).forEach(udf::sessionConf);
    return udf;
  }

  private Set<Addition> load(Udf udf) {
    Udf probe = udf.toBuilder().sessionConf(WorkerKeys.LOAD_ONLY, "true").build();
    try (WorkerSession session = route.manager().open(route.choose(), route.scope(), probe)) {
      Set<Addition> agreed = Route.agreed(session, probe);
      if (hasParameters && !agreed.contains(Addition.PARAMETERS)) {
        throw UdfException.of(
            Kind.INVALID_SPECIFICATION, "This worker takes no parameters. Leave them out.");
      }
      while (session.pull(InputSource.empty()).isPresent()) {
        // Another worker than ours may call the function, on no input.
      }
      return agreed;
    } catch (UdfException failure) {
      throw failure.toBuilder().summary(inBuildersWords(failure.summary())).build();
    }
  }

  /** Our workers give advice in the words of the command line. */
  private static String inBuildersWords(String summary) {
    return summary
        .replaceAll("--param (\\w+)=VALUE", "parameter(\"$1\", value)")
        .replaceAll("(--bind and )?--param\\b", "parameter(name, value)")
        .replace(" With --group-by, a key may come first", "")
        .replace("With the udf command, list", "Or list")
        .replace("--requirements FILE", "requirements(file)")
        .replace("--python PATH", "interpreter(path)");
  }
}

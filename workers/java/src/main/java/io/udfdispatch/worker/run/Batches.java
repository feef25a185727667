package io.udfdispatch.worker.run;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.api.InputBatch;
import io.udfdispatch.arrow.ArrowDataException;
import io.udfdispatch.arrow.BatchEncoder;
import io.udfdispatch.arrow.Schemas;
import io.udfdispatch.validation.Addition;
import io.udfdispatch.validation.Receipt;
import io.udfdispatch.validation.WorkerKeys;
import io.udfdispatch.worker.BatchFunction;
import io.udfdispatch.worker.StreamFunction;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.CancellationException;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.udf.worker.ExecutionError;
import org.jspecify.annotations.Nullable;

/**
 * Feeds a function its input, sends its output, and frees both. A fault in the data fails the
 * session at once, so a function that catches every exception cannot hide it.
 */
final class Batches {
  private final Exchange exchange;
  private final Context context;
  private final SweepingAllocator allocator;
  private final BatchEncoder encoder;
  private final boolean inferring;

  /** Input vectors that have been freed, for as long as the function holds on to them. */
  private final Set<FieldVector> freedInput = Collections.newSetFromMap(new WeakHashMap<>());

  private @Nullable VectorSchemaRoot lent;
  private long rowsAnswered;
  private int rowsInCall;
  private boolean anyInput;
  private boolean anyOutput;

  /** The input is an empty batch, given only to learn the output schema. */
  private boolean inputIsSynthetic;

  Batches(Exchange exchange, Context context, SweepingAllocator allocator) {
    this.exchange = exchange;
    this.context = context;
    this.allocator = allocator;
    this.encoder = BatchEncoder.forOutput(context.outputSchema().orElse(null), context.agreed());
    this.inferring = context.agreed().contains(Addition.INFER_OUTPUT_SCHEMA);
  }

  void run(BatchFunction function) throws Exception {
    Set<Addition> agreed = new HashSet<>(context.agreed());
    boolean sendsReceipts = Addition.offered(context.conf()).contains(Addition.RECEIPTS);
    if (sendsReceipts) {
      agreed.add(Addition.RECEIPTS);
    }
    exchange.accept(Addition.accept(agreed));
    for (VectorSchemaRoot batch = nextInput(); batch != null; batch = nextInput()) {
      rowsInCall = batch.getRowCount();
      VectorSchemaRoot result = function.apply(batch, context);
      emit(result, inputIsSynthetic);
      if (sendsReceipts && !inputIsSynthetic) {
        exchange.send(InputBatch.of(Receipt.withoutFailures()));
      }
      rowsAnswered += rowsInCall;
      rowsInCall = 0;
      freeInput();
      context.dropSuppliedDictionaries();
      allocator.sweep();
    }
    end();
  }

  /** The rows that a batch function is working on, if the engine numbers them. */
  Optional<String> place() {
    String rows = context.conf().getOrDefault(WorkerKeys.ROWS, "");
    if (rowsInCall == 0
        || !rows.matches("\\d{1,18}/\\d+")
        || context.conf().containsKey(WorkerKeys.REJECTS)) {
      return Optional.empty();
    }
    long first = Long.parseLong(rows.substring(0, rows.indexOf('/'))) + rowsAnswered + 1;
    return Optional.of(
        rowsInCall == 1
            ? String.format(Locale.ROOT, "in row %,d", first)
            : String.format(Locale.ROOT, "in rows %,d to %,d", first, first + rowsInCall - 1));
  }

  void run(StreamFunction function) throws Exception {
    exchange.accept(Addition.accept(context.agreed()));
    Queue<Iterator<VectorSchemaRoot>> once = new ArrayDeque<>(List.of(new InputIterator()));
    function.apply(
        () -> {
          if (once.isEmpty()) {
            throw new IllegalStateException("A function's input can be iterated only once");
          }
          return once.remove();
        },
        batch -> emit(batch, inputIsSynthetic && batch != null && batch.getRowCount() == 0),
        context);
    end();
  }

  void runNothing() {
    exchange.accept(Addition.accept(context.agreed()));
    discardRest();
  }

  private void end() {
    if (inferring && !anyOutput) {
      encoder.begin(new Schema(List.of())).forEach(exchange::send);
    }
    discardRest();
  }

  private void discardRest() {
    for (ReceivedData unread = exchange.take(); unread != null; unread = exchange.take()) {
      unread.close();
    }
  }

  private @Nullable VectorSchemaRoot nextInput() {
    freeInput();
    while (lent == null) {
      try (ReceivedData data = exchange.take()) {
        if (data == null) {
          return emptyInputForInference();
        }
        lent = decode(data).orElse(null);
      } catch (ArrowDataException e) {
        throw fail(Errors.protocol("The input cannot be read. " + e.getMessage()));
      }
      if (lent == null) {
        // That was a schema or a dictionary, which outlives any one batch.
        allocator.keep();
      }
    }
    anyInput = true;
    context.count("batches_in", 1);
    context.count("rows_in", lent.getRowCount());
    return lent;
  }

  private Optional<VectorSchemaRoot> decode(ReceivedData data) {
    Optional<Runnable> giveBack = data.keep().get();
    return giveBack.isPresent()
        ? context.decoder().decodeInPlace(data.bytes(), giveBack.get())
        : context.decoder().decode(data.bytes());
  }

  private @Nullable VectorSchemaRoot emptyInputForInference() {
    boolean isWanted = inferring && !"true".equals(context.conf().get(WorkerKeys.SKIP_EMPTY));
    if (isWanted && !anyInput && !anyOutput && !inputIsSynthetic) {
      inputIsSynthetic = true;
      lent = context.decoder().emptyBatch().orElse(null);
    }
    return lent;
  }

  private void freeInput() {
    if (lent != null) {
      freedInput.addAll(lent.getFieldVectors());
      lent.close();
      lent = null;
    }
  }

  private void emit(@Nullable VectorSchemaRoot batch, boolean schemaOnly) {
    if (batch == null) {
      throw fail(Errors.output("It is null. For no rows, give a batch without rows."));
    }
    OutputMistakes.find(batch, lent, freedInput)
        .map(Errors::output)
        .ifPresent(
            error -> {
              throw fail(error);
            });
    for (InputBatch message : encode(batch, schemaOnly)) {
      if (message.size() > exchange.limit().bytes()) {
        String advice = "Use smaller input batches, or emit smaller ones from a StreamFunction";
        throw fail(Errors.output(exchange.limit().exceededBy(message.size(), advice)));
      }
      exchange.send(message);
    }
    anyOutput = true;
    if (!schemaOnly) {
      context.count("batches_out", 1);
      context.count("rows_out", batch.getRowCount());
    }
    free(batch);
  }

  /** Does not free the input and the dictionaries, which the function may still use. */
  private void free(VectorSchemaRoot sent) {
    Set<FieldVector> stillUsed = Collections.newSetFromMap(new IdentityHashMap<>());
    if (lent != null) {
      collect(lent.getFieldVectors(), stillUsed);
    }
    DictionaryProvider dictionaries = context.dictionaries();
    for (long id : dictionaries.getDictionaryIds()) {
      collect(List.of(dictionaries.lookup(id).getVector()), stillUsed);
    }
    for (FieldVector vector : sent.getFieldVectors()) {
      if (!stillUsed.contains(vector)) {
        vector.clear();
      }
    }
  }

  private static void collect(List<FieldVector> vectors, Set<FieldVector> into) {
    for (FieldVector vector : vectors) {
      into.add(vector);
      collect(vector.getChildrenFromFields(), into);
    }
  }

  private List<InputBatch> encode(VectorSchemaRoot batch, boolean schemaOnly) {
    try {
      return schemaOnly
          ? encoder.begin(Schemas.of(batch, context.dictionaries()))
          : encoder.encode(batch, context.dictionaries());
    } catch (ArrowDataException e) {
      throw fail(Errors.output(Objects.toString(e.getMessage())));
    } catch (RuntimeException e) {
      throw fail(Errors.output("Its vectors are freed or inconsistent: " + e));
    }
  }

  private CancellationException fail(ExecutionError error) {
    exchange.fail(error);
    return new CancellationException("The session has failed");
  }

  private final class InputIterator implements Iterator<VectorSchemaRoot> {
    private @Nullable VectorSchemaRoot ahead;

    @Override
    public boolean hasNext() {
      if (ahead == null) {
        ahead = nextInput();
      }
      return ahead != null;
    }

    @Override
    public VectorSchemaRoot next() {
      if (!hasNext()) {
        throw new NoSuchElementException("The input has ended");
      }
      VectorSchemaRoot batch = requireNonNull(ahead);
      ahead = null;
      return batch;
    }
  }
}

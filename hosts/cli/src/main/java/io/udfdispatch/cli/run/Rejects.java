package io.udfdispatch.cli.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.udfdispatch.arrow.Dictionaries;
import io.udfdispatch.arrow.HeldBatch;
import io.udfdispatch.arrow.Schemas;
import io.udfdispatch.arrow.call.BatchCursor;
import io.udfdispatch.cli.failure.Failure;
import io.udfdispatch.support.Folders;
import io.udfdispatch.support.Words;
import io.udfdispatch.tables.Joined;
import io.udfdispatch.tables.Part;
import io.udfdispatch.tables.arrow.Spool;
import io.udfdispatch.tables.output.FileOutput;
import io.udfdispatch.tables.text.BadLine;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.Types.MinorType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * The rows that are set aside. They wait in temp files, and are written in their order at the end.
 */
final class Rejects implements AutoCloseable {
  private static final Field ROW = Field.nullable("udf_row", MinorType.BIGINT.getType());
  private static final Field ERROR = Field.nullable("udf_error", MinorType.VARCHAR.getType());

  private final FileOutput output;
  private final long limit;
  private final BufferAllocator allocator;

  /** By the first row of their part. Each is in order. */
  private final Map<Long, Spool> spools = new TreeMap<>();

  /** From a row on, so many malformed lines have come before. */
  private final NavigableMap<Long, Long> linesBefore = new TreeMap<>(Map.of(0L, 0L));

  private List<BadLine> lines = List.of();
  private long count;
  private String firstReason = "";

  /** A file that cannot be written fails here. */
  Rejects(Path file, long limit, BufferAllocator allocator) {
    output = new FileOutput(file, allocator);
    this.limit = limit;
    this.allocator = allocator;
  }

  /** Call it before any row is added. */
  synchronized void setBadLines(List<BadLine> badLines) {
    lines = badLines;
    lines.forEach(line -> linesBefore.put(line.rowsBefore(), ++count));
    firstReason = lines.isEmpty() ? "" : lines.get(0).reason();
  }

  /** For any thread. {@code number} counts the table's rows from 0. */
  synchronized void add(long firstRowOfPart, BatchCursor row, long number, String reason) {
    // A malformed line takes a number too.
    long inInput = number + 1 + requireNonNull(linesBefore.floorEntry(number)).getValue();
    firstReason = count == 0 ? "row " + inInput + ": " + reason : firstReason;
    if (++count > limit) {
      throw Failure.ofExecution(
          "More than %s failed. Fix the cause, or raise --max-rejects. The first was %s"
              .formatted(Words.count(limit, "row"), firstReason));
    }
    try (HeldBatch described = described(row, inInput, reason)) {
      spools
          .computeIfAbsent(firstRowOfPart, first -> new Spool(Folders.temp(), allocator))
          .add(described);
    }
  }

  synchronized long count() {
    return count;
  }

  /** Writes the file, also if it has no rows, but does not publish it. */
  void write(Schema input) {
    Schema schema = schemaFor(input);
    List<Part> parts = spools.values().stream().flatMap(Spool::parts).toList();
    try (Joined rows = new Joined(() -> schema, parts, allocator);
        Spool all = new Spool(Folders.temp(), allocator)) {
      int line = 0;
      boolean hasRow = rows.next();
      while (hasRow || line < lines.size()) {
        long ofLine =
            line < lines.size() ? lines.get(line).rowsBefore() + line + 1 : Long.MAX_VALUE;
        if (hasRow && ((BigIntVector) rows.root().getVector(ROW.getName())).get(0) < ofLine) {
          all.add(rows);
          hasRow = rows.next();
        } else {
          try (HeldBatch described = described(null, ofLine, lines.get(line++).reason())) {
            all.add(described);
          }
        }
      }
      try (Joined whole = new Joined(() -> schema, all.parts().toList(), allocator)) {
        output.write(whole, true);
      }
    }
  }

  void publish() {
    output.publish();
  }

  /** An earlier run's rejects can be the input, so its two columns are replaced. */
  private static Schema schemaFor(Schema input) {
    Stream<Field> own =
        Schemas.plain(input).getFields().stream()
            .filter(field -> !Set.of(ROW.getName(), ERROR.getName()).contains(field.getName()))
            .map(
                field ->
                    new Field(
                        field.getName(),
                        new FieldType(true, field.getType(), null, field.getMetadata()),
                        field.getChildren()));
    return new Schema(Stream.concat(own, Stream.of(ROW, ERROR)).toList());
  }

  /** A malformed line has no row. */
  private HeldBatch described(@Nullable BatchCursor row, long number, String reason) {
    try (VectorSchemaRoot plain =
            row == null
                ? VectorSchemaRoot.of()
                : Dictionaries.decode(row.root(), row.dictionaries(), allocator);
        BigIntVector numbers = new BigIntVector(ROW, allocator);
        VarCharVector reasons = new VarCharVector(ERROR, allocator)) {
      numbers.setSafe(0, number);
      reasons.setSafe(0, reason.getBytes(UTF_8));
      List<FieldVector> vectors = new ArrayList<>(plain.getFieldVectors());
      vectors.removeIf(vector -> Set.of(ROW.getName(), ERROR.getName()).contains(vector.getName()));
      vectors.addAll(List.of(numbers, reasons));
      numbers.setValueCount(1);
      reasons.setValueCount(1);
      return HeldBatch.of(new VectorSchemaRoot(vectors), allocator);
    }
  }

  @Override
  public void close() {
    spools.values().forEach(Spool::close);
    output.close();
  }
}

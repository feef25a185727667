package io.udfdispatch.functions.codec;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.functions.calls.Codec;
import io.udfdispatch.functions.calls.Codec.Answer;
import io.udfdispatch.functions.types.Dialect;
import io.udfdispatch.functions.types.Mapping;
import io.udfdispatch.functions.types.RecordMapping;
import io.udfdispatch.functions.wire.Cells;
import io.udfdispatch.functions.wire.ColumnType;
import io.udfdispatch.functions.wire.MisfitException;
import io.udfdispatch.functions.wire.OutputMessages;
import io.udfdispatch.support.Words;
import io.udfdispatch.validation.Batch;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Makes one answer of each row of output. Not thread-safe. */
final class ValueReader implements Codec.Reader {
  private static final String OUTPUT_ERROR = "FunctionOutputError";

  private final String function;
  private final Mapping mapping;
  private final List<String> inputNames;
  private final OutputMessages messages;
  private final boolean hasErrorColumn;
  private List<Answer> answers = new ArrayList<>();

  ValueReader(
      String function,
      Mapping mapping,
      List<String> inputNames,
      OutputMessages messages,
      Dialect dialect) {
    this.function = function;
    this.mapping = mapping;
    this.inputNames = inputNames;
    this.messages = messages;
    hasErrorColumn = dialect == Dialect.PYTHON_ROWS;
  }

  @Override
  public boolean add(ByteBuffer message, int calls) {
    Optional<Batch> read = messages.next(message);
    if (read.isPresent()) {
      Batch batch = read.get();
      if (batch.rows() > calls - answers.size()) {
        throw wrongCount((long) answers.size() + batch.rows(), calls);
      }
      int column = wholeResult(messages.columns());
      for (int row = 0; row < batch.rows(); row++) {
        answers.add(answer(batch, row, column));
      }
    }
    // Other functions may yet give too many rows.
    return hasErrorColumn && answers.size() == calls;
  }

  /** The column that is the whole result, or -1 if the columns together are. */
  private int wholeResult(List<ColumnType> columns) {
    if (hasErrorColumn) {
      return 0;
    }
    if (mapping.unwrapped() instanceof RecordMapping record) {
      return columns.size() == 1 && !record.hasComponent(columns.get(0).name()) ? 0 : -1;
    }
    if (mapping.column().kind() == ColumnType.Kind.MAP) {
      return columns.size() == 1 && !columns.get(0).children().isEmpty() ? 0 : -1;
    }
    if (columns.size() == 1) {
      return 0;
    }
    // A function on frames often gives its input back, with one more column.
    int[] added =
        IntStream.range(0, columns.size())
            .filter(index -> !inputNames.contains(columns.get(index).name()))
            .toArray();
    return added.length == 1 ? added[0] : -1;
  }

  private Answer answer(Batch batch, int row, int column) {
    List<ColumnType> types = messages.columns();
    if (hasErrorColumn && !batch.columns().get(1).isNull(row)) {
      String error = "" + Cells.read(types.get(1), batch.columns().get(1), row);
      return switch (error) {
        case "running" -> Answer.RUNNING;
        case "returned" -> Answer.RETURNED;
        default -> Answer.failed(thrown(error));
      };
    }
    try {
      return Answer.of(
          mapping.fromCell(
              column >= 0
                  ? Cells.read(types.get(column), batch.columns().get(column), row)
                  : Cells.fields(types, batch.columns(), row)));
    } catch (MisfitException misfit) {
      return Answer.failed(outputError(misfit.describe("result")));
    } catch (ArithmeticException | DateTimeException outOfRange) {
      return Answer.failed(outputError("result is out of range: " + outOfRange.getMessage()));
    }
  }

  /** The error's class, message and traceback, with a NUL between them. */
  private UdfException thrown(String error) {
    String[] parts = (error + "\0\0").split("\0", -1);
    String said = parts[1].equals(parts[0]) ? parts[0] : parts[0] + ": " + parts[1];
    UdfException.Builder failure =
        UdfException.builder(Kind.FUNCTION, function + " failed: " + said).errorClass(parts[0]);
    return (parts[2].isEmpty() ? failure : failure.traceback(parts[2])).build();
  }

  @Override
  public List<Answer> take(int calls) {
    List<Answer> taken = answers;
    answers = new ArrayList<>();
    if (taken.size() != calls) {
      throw wrongCount(taken.size(), calls);
    }
    return taken;
  }

  private UdfException wrongCount(long rows, int calls) {
    return outputError(
        "it gave %s for %s, and must give one for each."
            .formatted(Words.count(rows, "row"), Words.count(calls, "call")));
  }

  private UdfException outputError(String problem) {
    return UdfException.builder(
            Kind.FUNCTION, function + " failed: " + OUTPUT_ERROR + ": " + problem)
        .errorClass(OUTPUT_ERROR)
        .build();
  }
}

package io.udfdispatch.worker.run;

import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.ArrowType.ArrowTypeID;
import org.jspecify.annotations.Nullable;

/** Finds mistakes with Arrow's vectors that would go unnoticed, or get a misleading error. */
final class OutputMistakes {
  private static final Set<ArrowTypeID> WITHOUT_VALIDITY =
      EnumSet.of(ArrowTypeID.Null, ArrowTypeID.Union, ArrowTypeID.RunEndEncoded);

  private OutputMistakes() {}

  /** Says what is wrong with a function's output, given its current and its freed input. */
  static Optional<String> find(
      VectorSchemaRoot output, @Nullable VectorSchemaRoot input, Set<FieldVector> freedInput) {
    for (FieldVector vector : output.getFieldVectors()) {
      if (vector.getValueCount() > 0) {
        continue;
      }
      if (output.getRowCount() > 0 && freedInput.contains(vector)) {
        return Optional.of(
            "Field \"%s\" is of an earlier input batch, which was freed when the next was asked for. Keep a batch with a TransferPair."
                .formatted(vector.getName()));
      }
      boolean isInput = input != null && input.getFieldVectors().contains(vector);
      if (!isInput && holdsValues(vector)) {
        return Optional.of(
            "Field \"%s\" holds values, but its count is 0. After filling a vector, call setValueCount on it. For no rows, call clear."
                .formatted(vector.getName()));
      }
    }
    return Optional.empty();
  }

  private static boolean holdsValues(FieldVector vector) {
    if (WITHOUT_VALIDITY.contains(vector.getField().getType().getTypeID())) {
      return false;
    }
    ArrowBuf validity = vector.getValidityBuffer();
    for (long at = 0; at < validity.capacity(); at++) {
      if (validity.getByte(at) != 0) {
        return true;
      }
    }
    return false;
  }
}

package io.udfdispatch.arrow;

import io.udfdispatch.validation.Column;
import io.udfdispatch.validation.Layout;
import io.udfdispatch.validation.ParsedField;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.AbstractStructVector.ConflictPolicy;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Converts between Arrow Java's vectors and columns. */
final class Vectors {
  private static final ByteBuffer NO_BYTES = ByteBuffer.allocate(0);

  private Vectors() {}

  /** Views of the batch's memory, valid until its vectors change. */
  static List<Column> view(List<ParsedField> fields, VectorSchemaRoot batch) {
    List<Column> columns = new ArrayList<>(fields.size());
    for (int i = 0; i < fields.size(); i++) {
      FieldVector vector = batch.getVector(i);
      if (vector.getValueCount() != batch.getRowCount()) {
        throw new ArrowDataException(
            ("Field \"%s\" has %s values in a batch of %s rows. After filling a vector, call"
                    + " setValueCount on it or setRowCount on its batch.")
                .formatted(fields.get(i).path(), vector.getValueCount(), batch.getRowCount()));
      }
      columns.add(view(fields.get(i), vector));
    }
    return columns;
  }

  static Column view(ParsedField field, FieldVector vector) {
    List<ByteBuffer> buffers = new ArrayList<>();
    for (ArrowBuf buffer : vector.getFieldBuffers()) {
      long size = Math.min(buffer.writerIndex(), buffer.capacity());
      buffers.add(
          size == 0
              ? NO_BYTES
              : buffer.nioBuffer(0, Math.toIntExact(size)).order(ByteOrder.LITTLE_ENDIAN));
    }
    field.layout().resetOffsetIfEmpty(vector.getValueCount(), buffers);
    List<FieldVector> childVectors = vector.getChildrenFromFields();
    List<Column> children = new ArrayList<>();
    for (int i = 0; i < field.children().size(); i++) {
      children.add(view(field.children().get(i), childVectors.get(i)));
    }
    return new Column(field, vector.getValueCount(), vector.getNullCount(), buffers, children);
  }

  /** A batch without rows, which the caller closes. */
  static VectorSchemaRoot empty(Schema schema, BufferAllocator allocator) {
    return load(schema, 0, empty(Schemas.parse(schema)), allocator, null);
  }

  private static List<Column> empty(List<ParsedField> fields) {
    List<Column> columns = new ArrayList<>();
    for (ParsedField field : fields) {
      Layout layout = field.layout();
      List<ByteBuffer> buffers =
          new ArrayList<>(Collections.nCopies(layout.shape().buffers(), NO_BYTES));
      layout.resetOffsetIfEmpty(0, buffers);
      columns.add(new Column(field, 0, 0, buffers, empty(field.children())));
    }
    return columns;
  }

  /** New vectors, which the caller closes. It copies what does not lie in the borrowed memory. */
  static VectorSchemaRoot load(
      Schema schema,
      int rows,
      List<Column> columns,
      BufferAllocator allocator,
      @Nullable BorrowedMemory borrowed) {
    List<Field> fields = schema.getFields().stream().map(Vectors::inMemory).toList();
    List<FieldVector> vectors = new ArrayList<>(fields.size());
    try {
      for (int i = 0; i < fields.size(); i++) {
        try {
          vectors.add(create(fields.get(i), allocator));
          fill(vectors.get(i), columns.get(i), borrowed);
        } catch (ArrowDataException | OutOfMemoryException explained) {
          throw explained;
        } catch (RuntimeException e) {
          // Arrow Java has no one way to refuse a type or a buffer.
          throw new ArrowDataException(
              "Arrow Java cannot hold field \"%s\": %s"
                  .formatted(fields.get(i).getName(), e.getMessage()),
              e);
        }
      }
      return new VectorSchemaRoot(new Schema(fields, schema.getCustomMetadata()), vectors, rows);
    } catch (RuntimeException | Error e) {
      vectors.forEach(FieldVector::close);
      throw e;
    }
  }

  /** In a vector, an encoded field has the type of its indices rather than of its values. */
  private static Field inMemory(Field field) {
    if (field.getDictionary() != null) {
      return Schemas.retype(
          field, field.getDictionary().getIndexType(), field.getDictionary(), List.of());
    }
    return field.getChildren().isEmpty()
        ? NarrowDecimals.toBinary(field)
        : Schemas.withChildren(field, field.getChildren().stream().map(Vectors::inMemory).toList());
  }

  private static FieldVector create(Field field, BufferAllocator allocator) {
    if (!(field.getType() instanceof ArrowType.Struct)) {
      return field.createVector(allocator);
    }
    // By default a struct drops all but the last of the children that share a name.
    FieldType type = field.getFieldType();
    StructVector struct =
        new StructVector(
            field.getName(), allocator, type, null, ConflictPolicy.CONFLICT_APPEND, true);
    struct.initializeChildrenFromFields(field.getChildren());
    return struct;
  }

  private static void fill(FieldVector vector, Column column, @Nullable BorrowedMemory borrowed) {
    List<ArrowBuf> buffers = new ArrayList<>(column.buffers().size());
    try {
      for (ByteBuffer bytes : column.buffers()) {
        Optional<ArrowBuf> shared = borrowed == null ? Optional.empty() : borrowed.share(bytes);
        buffers.add(shared.orElseGet(() -> copy(bytes, vector.getAllocator())));
      }
      vector.loadFieldBuffers(new ArrowFieldNode(column.length(), column.nullCount()), buffers);
    } finally {
      buffers.forEach(ArrowBuf::close);
    }
    List<FieldVector> children = vector.getChildrenFromFields();
    if (children.size() < column.children().size()) {
      throw new ArrowDataException(
          "Field \"%s\" has children that share a name, which Arrow Java does not support there"
              .formatted(vector.getName()));
    }
    for (int i = 0; i < column.children().size(); i++) {
      fill(children.get(i), column.child(i), borrowed);
    }
  }

  private static ArrowBuf copy(ByteBuffer bytes, BufferAllocator allocator) {
    ArrowBuf buffer = allocator.buffer(bytes.limit());
    if (bytes.limit() > 0) {
      // A vector that grows takes its spare capacity to be zeroed.
      buffer.nioBuffer(0, bytes.limit()).put(0, bytes, 0, bytes.limit());
      buffer.setZero(bytes.limit(), buffer.capacity() - bytes.limit());
      buffer.writerIndex(bytes.limit());
    }
    return buffer;
  }
}

package io.udfdispatch.arrow;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.api.InputBatch;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Turns the batches of one direction of a session into data messages, and insists that their schema
 * stays the same. Dictionaries are decoded unless both ends agreed to them. It owns no native
 * memory. Not thread-safe.
 */
public final class BatchEncoder {
  private static final String CHANGED = "The schema changed after the first batch";

  private final @Nullable Schema declared;
  private final boolean dictionariesAgreed;
  private final boolean sendsSchema;
  private final Map<Long, ByteBuffer> sentDictionaries = new HashMap<>();
  private @Nullable Schema settled;

  private BatchEncoder(@Nullable Schema declared, boolean output, Set<Addition> agreed) {
    this.declared = declared;
    this.dictionariesAgreed = agreed.contains(Addition.DICTIONARIES);
    this.sendsSchema =
        dictionariesAgreed || (output && agreed.contains(Addition.INFER_OUTPUT_SCHEMA));
  }

  /** For an engine. The batches must have the schema that it gave as {@code Init.input_schema}. */
  public static BatchEncoder forInput(Set<Addition> agreed) {
    return new BatchEncoder(null, false, agreed);
  }

  /** For a worker, given {@code Init.output_schema}, which is enforced. */
  public static BatchEncoder forOutput(@Nullable Schema declared, Set<Addition> agreed) {
    return new BatchEncoder(declared, true, agreed);
  }

  /**
   * Settles the schema without a batch, for a stream that may have none. Returns its message, if
   * one is due; once the schema is settled, this does nothing.
   *
   * @param schema in the form of {@link Schemas}
   */
  public List<InputBatch> begin(Schema schema) {
    if (settled != null) {
      return List.of();
    }
    Schemas.requireSupported(schema);
    Schema chosen = schema;
    if (declared != null) {
      SchemaComparison.requireSameTypes(SchemaComparison.NOT_AS_DECLARED, declared, schema);
      chosen =
          new Schema(
              Schemas.withEncodings(declared.getFields(), schema.getFields()),
              declared.getCustomMetadata());
    }
    settled = dictionariesAgreed ? chosen : Schemas.plain(chosen);
    return sendsSchema ? List.of(OutgoingMessage.schema(settled)) : List.of();
  }

  /**
   * The messages for one batch, all to be sent in order: the schema if it is due, dictionaries that
   * changed, and last the batch. They point into the vectors, which must stay open and unchanged
   * until the messages are written.
   *
   * @throws ArrowDataException if the batch is not as declared, or not like the first
   */
  public List<InputBatch> encode(VectorSchemaRoot batch, DictionaryProvider dictionaries) {
    Schema actual = Schemas.of(batch, dictionaries);
    List<InputBatch> messages = new ArrayList<>(begin(actual));
    Schema schema = requireNonNull(settled);
    String headline = declared == null ? CHANGED : SchemaComparison.NOT_AS_DECLARED;
    SchemaComparison.requireSameTypes(headline, schema, actual);
    List<Column> columns = Vectors.view(actual.getFields(), batch);
    if (dictionariesAgreed) {
      SchemaComparison.requireSameEncodings(CHANGED, schema.getFields(), actual.getFields());
      addDictionaries(schema.getFields(), dictionaries, messages, new HashMap<>());
    } else {
      columns = Dictionaries.decode(actual.getFields(), columns, dictionaries);
    }
    // A batch that merely breaks its own word is passed on as it is, as Arrow's writers do.
    if (declared != null || !schema.equals(dictionariesAgreed ? actual : Schemas.plain(actual))) {
      SchemaComparison.requireNoForbiddenNulls(headline, schema.getFields(), columns);
    }
    messages.add(OutgoingMessage.batch(batch.getRowCount(), schema.getFields(), columns));
    return messages;
  }

  /**
   * Inner dictionaries go first, and a change in one resends those around it, since a reader may
   * have resolved them on arrival. Vectors are changed in place, so only their bytes can tell.
   */
  private boolean addDictionaries(
      List<Field> fields,
      DictionaryProvider dictionaries,
      List<InputBatch> messages,
      Map<Long, Boolean> changed) {
    boolean anyChanged = false;
    for (Field field : fields) {
      boolean innerChanged = addDictionaries(field.getChildren(), dictionaries, messages, changed);
      anyChanged |= innerChanged;
      if (field.getDictionary() != null) {
        anyChanged |=
            changed.computeIfAbsent(
                field.getDictionary().getId(),
                id -> {
                  ByteBuffer bytes =
                      Schemas.bytes(
                          OutgoingMessage.dictionary(
                              id, Schemas.values(field), Dictionaries.values(field, dictionaries)));
                  boolean differs = !bytes.equals(sentDictionaries.put(id, bytes)) || innerChanged;
                  if (differs) {
                    messages.add(InputBatch.of(bytes));
                  }
                  return differs;
                });
      }
    }
    return anyChanged;
  }
}

package io.udfdispatch.arrow;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.api.InputBatch;
import io.udfdispatch.validation.Addition;
import io.udfdispatch.validation.Column;
import io.udfdispatch.validation.Direction;
import io.udfdispatch.validation.ParsedField;
import io.udfdispatch.validation.ParsedField.Encoding;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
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

  /** The last batch's schema and its layout. Most batches repeat it, and need no comparing. */
  private @Nullable Schema lastSchema;

  private List<ParsedField> fields = List.of();
  private boolean checksNulls;

  private BatchEncoder(@Nullable Schema declared, Direction direction, Set<Addition> agreed) {
    this.declared = declared;
    this.dictionariesAgreed = agreed.contains(Addition.DICTIONARIES);
    this.sendsSchema = direction.startsWithSchema(agreed);
  }

  /** For an engine. The batches must have the schema that it gave as {@code Init.input_schema}. */
  public static BatchEncoder forInput(Set<Addition> agreed) {
    return new BatchEncoder(null, Direction.INPUT, agreed);
  }

  /** For a worker, given {@code Init.output_schema}, which is enforced. */
  public static BatchEncoder forOutput(@Nullable Schema declared, Set<Addition> agreed) {
    return new BatchEncoder(declared, Direction.OUTPUT, agreed);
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
    List<InputBatch> messages = settle(schema);
    Schemas.requireSupported(requireNonNull(settled));
    return messages;
  }

  private List<InputBatch> settle(Schema schema) {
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
    List<InputBatch> messages = new ArrayList<>(settled == null ? settle(actual) : List.of());
    Schema schema = requireNonNull(settled);
    String headline = declared == null ? CHANGED : SchemaComparison.NOT_AS_DECLARED;
    if (!actual.equals(lastSchema)) {
      SchemaComparison.requireSameTypes(headline, schema, actual);
      if (dictionariesAgreed) {
        SchemaComparison.requireSameEncodings(CHANGED, schema.getFields(), actual.getFields());
      }
      fields =
          Schemas.parse(new Schema(Schemas.withEncodings(schema.getFields(), actual.getFields())));
      // Nulls that only the batch's own schema forbids are passed on, as Arrow's writers do.
      checksNulls =
          declared != null || !schema.equals(dictionariesAgreed ? actual : Schemas.plain(actual));
      lastSchema = actual;
    }
    List<Column> columns = Vectors.view(fields, batch);
    if (dictionariesAgreed) {
      addDictionaries(fields, dictionaries, messages, new HashMap<>());
    } else {
      columns = Dictionaries.decode(columns, dictionaries);
    }
    if (checksNulls) {
      SchemaComparison.requireNoForbiddenNulls(headline, schema.getFields(), columns);
    }
    messages.add(OutgoingMessage.batch(batch.getRowCount(), columns));
    return messages;
  }

  /**
   * Inner dictionaries go first, and a change in one resends those around it, since a reader may
   * have resolved them on arrival. Vectors are changed in place, so only their bytes can tell.
   */
  private boolean addDictionaries(
      List<ParsedField> parents,
      DictionaryProvider dictionaries,
      List<InputBatch> messages,
      Map<Long, Boolean> changed) {
    boolean anyChanged = false;
    for (ParsedField field : parents) {
      Encoding encoding = field.encoding();
      List<ParsedField> children = (encoding == null ? field : encoding.values()).children();
      boolean innerChanged = addDictionaries(children, dictionaries, messages, changed);
      anyChanged |= innerChanged;
      if (encoding != null) {
        anyChanged |=
            changed.computeIfAbsent(
                encoding.id(),
                id -> {
                  Column values = Dictionaries.values(encoding, dictionaries);
                  ByteBuffer bytes = Schemas.bytes(OutgoingMessage.dictionary(id, values));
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

package io.udfdispatch.validation;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks the data messages that a worker sends in one session, in their order. The bytes must not
 * change afterwards. Not thread-safe, and of no more use once it has refused a message.
 */
public final class OutputValidator {
  private static final String INFERENCE = "udfdispatch.infer-output-schema";
  private static final String DICTIONARIES = "udfdispatch.dictionaries";

  private final Optional<ByteBuffer> declared;
  private final boolean sendsSchema;
  private final boolean sendsDictionaries;
  private List<Field> fields = List.of();

  /** Null before the first message. */
  private @Nullable Dictionaries dictionaries;

  /**
   * Takes what the two ends have said in their handshake, and checks nothing yet.
   *
   * @param declared {@code Init.output_schema}
   * @param sessionConf where the engine offers additions to Spark's use of Arrow
   * @param initData where the worker accepts them
   */
  public OutputValidator(
      Optional<ByteBuffer> declared,
      Map<String, String> sessionConf,
      Optional<ByteBuffer> initData) {
    this.declared = declared;
    List<String> offered =
        Stream.of(INFERENCE, DICTIONARIES)
            .filter(key -> "true".equals(sessionConf.get(key)))
            .toList();
    String answer = initData.map(data -> UTF_8.decode(data.duplicate()).toString()).orElse("");
    sendsSchema = !answer.isEmpty() && answer.lines().allMatch(offered::contains);
    sendsDictionaries = sendsSchema && answer.lines().anyMatch(DICTIONARIES::equals);
  }

  /**
   * Checks the buffer's remaining bytes as the next message, and leaves it unmoved.
   *
   * @throws InvalidArrowException naming the fault, and the field if it is in one
   */
  public void check(ByteBuffer bytes) {
    Message message = Message.read(bytes);
    Dictionaries known = dictionaries;
    if (known == null) {
      fields = sendsSchema ? sentSchema(message) : declaredSchema();
      known = new Dictionaries(fields);
      dictionaries = known;
      if (sendsSchema) {
        return;
      }
    }
    switch (message.kind()) {
      case BATCH -> known.checkIndexes(Batch.check(fields, message.header(), message));
      case DICTIONARY -> known.receive(message);
      case SCHEMA -> throw new InvalidArrowException("a schema came where none is due");
    }
  }

  private List<Field> declaredSchema() {
    ByteBuffer schema =
        declared.orElseThrow(
            () ->
                new InvalidArrowException(
                    "no output schema is known, so a batch cannot be checked. Declare one, or let the worker infer it"));
    try {
      return plain(SchemaReader.read(Message.read(schema)));
    } catch (InvalidArrowException e) {
      throw new InvalidArrowException("the declared output schema is unusable: " + e.getMessage());
    }
  }

  /** The caller may go on reading by the declared schema, so the two must lie alike. */
  private List<Field> sentSchema(Message message) {
    List<Field> sent = SchemaReader.read(message);
    List<Field> expected = declared.isPresent() ? declaredSchema() : sent;
    if (sent.size() != expected.size()) {
      throw new InvalidArrowException(
          "the schema has %s fields, where %s were declared"
              .formatted(sent.size(), expected.size()));
    }
    for (int i = 0; i < sent.size(); i++) {
      Optional<Field> odd = sent.get(i).difference(expected.get(i), false);
      if (odd.isPresent()) {
        throw odd.get().fault("another type than was declared");
      }
    }
    return sendsDictionaries ? sent : plain(sent);
  }

  private static List<Field> plain(List<Field> schema) {
    Optional<Field> encoded =
        schema.stream()
            .flatMap(Field::flattened)
            .filter(field -> field.encoding() != null)
            .findFirst();
    if (encoded.isPresent()) {
      throw encoded.get().fault("a dictionary that was not agreed");
    }
    return schema;
  }
}

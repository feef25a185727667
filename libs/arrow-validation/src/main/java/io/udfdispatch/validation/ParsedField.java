package io.udfdispatch.validation;

import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A field of a schema, as it lies in a batch. A dictionary-encoded field has the layout of its
 * indexes, and no children.
 *
 * @param path its name after those of its parents, safe to print
 */
public record ParsedField(
    String path,
    boolean nullable,
    Layout layout,
    List<ParsedField> children,
    @Nullable Encoding encoding) {

  /**
   * The dictionary that holds a field's values.
   *
   * @param signed whether the indexes are
   */
  public record Encoding(long id, boolean signed, ParsedField values) {}

  /** The field without dictionary encodings, at any depth. */
  public ParsedField plain() {
    return encoding != null
        ? encoding.values.plain()
        : new ParsedField(
            path, nullable, layout, children.stream().map(ParsedField::plain).toList(), null);
  }

  /** Visits the field and all below it, also those in dictionaries. Parents come first. */
  public void visit(Consumer<ParsedField> visitor) {
    visitor.accept(this);
    (encoding == null ? children : List.of(encoding.values)).forEach(field -> field.visit(visitor));
  }

  /** The first field, of this and its descendants, that is not laid out like its counterpart. */
  Optional<ParsedField> difference(ParsedField other) {
    if (!layout.isLike(other.layout)
        || children.size() != other.children.size()
        || !isEncodedLike(other.encoding)) {
      return Optional.of(this);
    }
    return IntStream.range(0, children.size())
        .mapToObj(i -> children.get(i).difference(other.children.get(i)))
        .flatMap(Optional::stream)
        .findFirst();
  }

  private boolean isEncodedLike(@Nullable Encoding other) {
    if (encoding == null || other == null) {
      return encoding == null && other == null;
    }
    return encoding.id == other.id && encoding.signed == other.signed;
  }

  /** Throws unless a dictionary of this length has an entry with this index. */
  public void checkIndex(long index, long dictionaryLength) {
    if (index >= dictionaryLength) {
      throw fault("the index %s, into a dictionary of %s".formatted(index, dictionaryLength));
    }
  }

  InvalidArrowException fault(String what) {
    return fault(path, what);
  }

  static InvalidArrowException fault(String path, String what) {
    return new InvalidArrowException("field \"" + path + "\" has " + what);
  }
}

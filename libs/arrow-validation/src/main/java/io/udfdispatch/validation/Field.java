package io.udfdispatch.validation;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A field of a schema.
 *
 * @param path its name after those of its parents, fit to be shown
 * @param layout of its values, even if they are in a dictionary
 */
record Field(
    String path,
    boolean nullable,
    Layout layout,
    @Nullable Encoding encoding,
    List<Field> children) {

  /** The dictionary that holds a field's values, and the type of the indexes into it. */
  record Encoding(long id, int width, boolean signed) {}

  /** The field as its dictionary has it. */
  Field decoded() {
    return new Field(path, nullable, layout, null, children);
  }

  /** The field and all below it, parents first. */
  Stream<Field> flattened() {
    return Stream.concat(Stream.of(this), children.stream().flatMap(Field::flattened));
  }

  /** The first field, of this and those below it, that is not laid out like its counterpart. */
  Optional<Field> difference(Field other, boolean encodingsCount) {
    if (!layout.isLike(other.layout)
        || children.size() != other.children.size()
        || (encodingsCount && !isEncodedLike(other))) {
      return Optional.of(this);
    }
    return IntStream.range(0, children.size())
        .mapToObj(i -> children.get(i).difference(other.children.get(i), encodingsCount))
        .flatMap(Optional::stream)
        .findFirst();
  }

  private boolean isEncodedLike(Field other) {
    Encoding theirs = other.encoding;
    if (encoding == null || theirs == null) {
      return encoding == null && theirs == null;
    }
    return encoding.id == theirs.id
        && encoding.width == theirs.width
        && encoding.signed == theirs.signed;
  }

  InvalidArrowException fault(String what) {
    return fault(path, what);
  }

  static InvalidArrowException fault(String path, String what) {
    return new InvalidArrowException("field \"" + path + "\" has " + what);
  }
}

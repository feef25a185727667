package io.udfdispatch.validation;

import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * A FlatBuffers table, whose every read is checked. The Java library has no verifier. A slot is the
 * number of a field in the table's definition, where a union takes two.
 */
final class Table {
  /** Offsets may lead to the same bytes again and again, which a reader would copy each time. */
  private static final int MOST_VISITS_PER_BYTE = 16;

  private static final int VTABLE_HEADER = 4;

  /** The bytes that all of a message's tables share. */
  private static final class Source {
    final ByteBuffer bytes;
    final boolean strict;
    long visitsLeft;

    Source(ByteBuffer bytes, boolean strict) {
      this.bytes = bytes;
      this.strict = strict;
      visitsLeft = (long) bytes.limit() * MOST_VISITS_PER_BYTE;
    }

    int visit(long start, long length) {
      require(start >= 0 && length <= bytes.limit() - start, "an offset that leads outside it");
      visitsLeft -= length;
      require(visitsLeft >= 0, "parts that are used far too often");
      return (int) start;
    }

    long follow(int position) {
      int offset = bytes.getInt(position);
      require(offset > 0, "an offset that does not lead forwards");
      return (long) position + offset;
    }
  }

  private final Source source;
  private final ByteBuffer bytes;
  private final int start;
  private final int size;
  private final int vtable;
  private final int vtableSize;

  private Table(Source source, long position) {
    this.source = source;
    bytes = source.bytes;
    start = source.visit(position, Integer.BYTES);
    vtable = source.visit(position - bytes.getInt(start), VTABLE_HEADER);
    // Java's reader takes these to be signed and others do not, so only what both agree on passes.
    vtableSize = bytes.getShort(vtable);
    // Go's writer shares a vtable between tables of different sizes, so the stated size can be
    // wrong.
    size = source.strict ? bytes.getShort(vtable + Short.BYTES) : bytes.limit() - start;
    require(
        vtableSize >= VTABLE_HEADER
            && vtableSize % Short.BYTES == 0
            && vtableSize <= bytes.limit() - vtable
            && size >= Integer.BYTES
            && size <= bytes.limit() - start,
        "a table that does not fit in it");
  }

  /** The bytes are little-endian, and start at position 0. */
  static Table root(ByteBuffer bytes, boolean strict) {
    Source source = new Source(bytes, strict);
    return new Table(source, source.follow(source.visit(0, Integer.BYTES)));
  }

  boolean strict() {
    return source.strict;
  }

  /** A signed number of so many bytes. */
  long number(int slot, int width, long ifAbsent) {
    int position = position(slot, width);
    if (position == 0) {
      return ifAbsent;
    }
    return switch (width) {
      case Byte.BYTES -> bytes.get(position);
      case Short.BYTES -> bytes.getShort(position);
      case Integer.BYTES -> bytes.getInt(position);
      default -> bytes.getLong(position);
    };
  }

  boolean flag(int slot) {
    return number(slot, Byte.BYTES, 0) != 0;
  }

  Optional<Table> table(int slot) {
    int position = position(slot, Integer.BYTES);
    return position == 0
        ? Optional.empty()
        : Optional.of(new Table(source, source.follow(position)));
  }

  /** The bytes of a vector of numbers or structs, which has none if it is absent. */
  ByteBuffer vector(int slot, int width) {
    int first = firstElement(slot, width);
    return first == 0
        ? Column.slice(bytes, 0, 0)
        : Column.slice(bytes, first, count(first) * width);
  }

  void forEachTable(int slot, Consumer<Table> action) {
    int first = firstElement(slot, Integer.BYTES);
    for (int i = 0; first != 0 && i < count(first); i++) {
      action.accept(new Table(source, source.follow(first + i * Integer.BYTES)));
    }
  }

  /** Checks a string, and returns its bytes. */
  Optional<ByteBuffer> string(int slot) {
    int first = firstElement(slot, Byte.BYTES);
    if (first == 0) {
      return Optional.empty();
    }
    int end = source.visit((long) first + count(first), 1);
    require(bytes.get(end) == 0, "a string without an end");
    require(Utf8.isValid(bytes, first, end), "a string that is not UTF-8");
    return Optional.of(bytes.slice(first, end - first));
  }

  /** Checks the vector of KeyValue tables that messages, schemas and fields may have. */
  void checkCustomMetadata(int slot) {
    forEachTable(
        slot,
        entry -> {
          boolean hasKey = entry.string(0).isPresent();
          boolean hasValue = entry.string(1).isPresent();
          require((hasKey && hasValue) || !strict(), "an entry without a key or a value");
        });
  }

  /** Returns 0 for an absent vector. */
  private int firstElement(int slot, int width) {
    int position = position(slot, Integer.BYTES);
    if (position == 0) {
      return 0;
    }
    int first = source.visit(source.follow(position), Integer.BYTES) + Integer.BYTES;
    return source.visit(first, Integer.toUnsignedLong(count(first)) * width);
  }

  private int count(int firstElement) {
    return bytes.getInt(firstElement - Integer.BYTES);
  }

  /** Returns 0 for an absent field. */
  private int position(int slot, int width) {
    int entry = VTABLE_HEADER + slot * Short.BYTES;
    int offset = entry < vtableSize ? bytes.getShort(vtable + entry) : 0;
    if (offset == 0) {
      return 0;
    }
    require(offset >= Integer.BYTES && offset + width <= size, "a value outside its table");
    return start + offset;
  }

  private static void require(boolean condition, String otherwise) {
    if (!condition) {
      throw new InvalidArrowException("a message's metadata has " + otherwise);
    }
  }
}

package io.udfdispatch.shuffle.service.net;

import io.udfdispatch.support.Words;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * The fields of one kind of message. Spark's decoders allocate whatever a count claims, so each
 * count is first checked against the bytes that are there.
 */
record Layout(String name, List<Field> fields) {
  /** A sequence is an i32 count, and then that many elements. */
  enum Field {
    INT,
    LONG,
    BYTES,
    STRINGS,
    /** A sequence of i32, and then a sequence of as many sequences of i32. */
    INTS_BY_INT,
    /** The same by i64, and then a flag that says whether each inner sequence is a range. */
    REDUCERS_BY_MAP
  }

  Layout(String name, Field... fields) {
    this(name, List.of(fields));
  }

  /** Refuses all but exactly these fields. Leaves the buffer as it was. */
  void check(ByteBuffer message) {
    ByteBuffer rest = message.duplicate();
    try {
      fields.forEach(field -> skip(field, rest));
    } catch (BufferUnderflowException e) {
      throw new Refusal("The " + name + " message ends before its last field.");
    }
    if (rest.hasRemaining()) {
      throw new Refusal(
          "The %s message has %s after its last field."
              .formatted(name, Words.count(rest.remaining(), "byte")));
    }
  }

  private void skip(Field field, ByteBuffer rest) {
    switch (field) {
      case INT -> rest.getInt();
      case LONG -> rest.getLong();
      case BYTES -> skipArray(Byte.BYTES, rest);
      case STRINGS -> {
        for (int left = count(Integer.BYTES, rest); left > 0; left--) {
          skipArray(Byte.BYTES, rest);
        }
      }
      case INTS_BY_INT -> skipTable(Integer.BYTES, rest);
      case REDUCERS_BY_MAP -> {
        boolean pairs = skipTable(Long.BYTES, rest);
        if (rest.get() != 0 && !pairs) {
          throw new Refusal("The " + name + " message has a range that is not two numbers.");
        }
      }
    }
  }

  /** Returns whether every row has two numbers. */
  private boolean skipTable(int keyBytes, ByteBuffer rest) {
    int keys = skipArray(keyBytes, rest);
    int rows = count(Integer.BYTES, rest);
    if (keys != rows) {
      throw new Refusal(
          "The %s message has %s for %s."
              .formatted(name, Words.count(rows, "list"), Words.count(keys, "id")));
    }
    boolean pairs = true;
    for (int row = 0; row < rows; row++) {
      pairs &= skipArray(Integer.BYTES, rest) == 2;
    }
    return pairs;
  }

  private int skipArray(int elementBytes, ByteBuffer rest) {
    int count = count(elementBytes, rest);
    rest.position(rest.position() + count * elementBytes);
    return count;
  }

  private int count(int leastElementBytes, ByteBuffer rest) {
    int count = rest.getInt();
    if (count < 0 || count > rest.remaining() / leastElementBytes) {
      throw new Refusal(
          "The %s message has a field of length %s, with %s left."
              .formatted(name, count, Words.count(rest.remaining(), "byte")));
    }
    return count;
  }
}

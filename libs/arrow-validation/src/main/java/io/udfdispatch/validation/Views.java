package io.udfdispatch.validation;

import java.nio.ByteBuffer;
import java.util.List;

/** Checks a column of string or binary views. The view of a null has no meaning. */
final class Views {
  static final int WIDTH = 16;

  private static final int LONGEST_INLINE = 12;

  // Where the parts of a view lie, after its length.
  private static final int PREFIX = 4;
  private static final int BUFFER = 8;
  private static final int OFFSET = 12;

  private final Column column;
  private final boolean isText;
  private final ByteBuffer views;
  private final List<ByteBuffer> data;
  private final List<Utf8> text;

  private Views(Column column, boolean isText) {
    this.column = column;
    this.isText = isText;
    views = column.values(1, WIDTH);
    data = column.buffers().subList(2, column.buffers().size());
    text = isText ? data.stream().map(Utf8::new).toList() : List.of();
  }

  static void check(Column column, boolean isText) {
    Views views = new Views(column, isText);
    for (int row = 0; row < column.length(); row++) {
      if (!column.isNull(row)) {
        views.check(row);
      }
    }
  }

  private void check(int row) {
    int view = row * WIDTH;
    int length = views.getInt(view);
    if (length < 0) {
      throw column.fault(row, "a view of negative length");
    }
    if (length <= LONGEST_INLINE) {
      if (isText && !Utf8.isValid(views, view + PREFIX, view + PREFIX + length)) {
        throw column.fault(row, "text that is not UTF-8");
      }
      return;
    }
    int buffer = views.getInt(view + BUFFER);
    int offset = views.getInt(view + OFFSET);
    if (buffer < 0
        || buffer >= data.size()
        || offset < 0
        || length > data.get(buffer).limit() - offset) {
      throw column.fault(row, "a view that leads outside its buffers");
    }
    if (views.getInt(view + PREFIX) != data.get(buffer).getInt(offset)) {
      throw column.fault(row, "a view whose prefix is not that of its value");
    }
    if (isText && !text.get(buffer).isValid(offset, offset + length)) {
      throw column.fault(row, "text that is not UTF-8");
    }
  }
}

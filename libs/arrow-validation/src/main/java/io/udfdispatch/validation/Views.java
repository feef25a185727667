package io.udfdispatch.validation;

import io.udfdispatch.validation.Layout.Shape;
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

  private Views() {}

  /** The cheap level. */
  static void checkBounds(Column column) {
    ByteBuffer views = column.requireValues(1, WIDTH);
    List<ByteBuffer> data = data(column);
    for (int row = 0; row < column.length(); row++) {
      int length = column.isNull(row) ? 0 : views.getInt(row * WIDTH);
      if (length < 0) {
        throw column.fault(row, "a view of negative length");
      }
      if (length > LONGEST_INLINE) {
        int buffer = views.getInt(row * WIDTH + BUFFER);
        int offset = views.getInt(row * WIDTH + OFFSET);
        if (buffer < 0
            || buffer >= data.size()
            || offset < 0
            || length > data.get(buffer).limit() - offset) {
          throw column.fault(row, "a view that leads outside its buffers");
        }
      }
    }
  }

  /** The full level. */
  static void checkValues(Column column) {
    ByteBuffer views = column.buffer(1);
    List<ByteBuffer> data = data(column);
    boolean isText = column.shape() == Shape.TEXT_VIEW;
    List<Utf8> text = isText ? data.stream().map(Utf8::new).toList() : List.of();
    for (int row = 0; row < column.length(); row++) {
      int view = row * WIDTH;
      int length = column.isNull(row) ? 0 : views.getInt(view);
      if (length > LONGEST_INLINE) {
        int buffer = views.getInt(view + BUFFER);
        int offset = views.getInt(view + OFFSET);
        if (views.getInt(view + PREFIX) != data.get(buffer).getInt(offset)) {
          throw column.fault(row, "a view whose prefix is not that of its value");
        }
        if (isText && !text.get(buffer).isValid(offset, offset + length)) {
          throw ValueRules.notText(column, row);
        }
      } else if (isText && !Utf8.isValid(views, view + PREFIX, view + PREFIX + length)) {
        throw ValueRules.notText(column, row);
      }
    }
  }

  private static List<ByteBuffer> data(Column column) {
    return column.buffers().subList(2, column.buffers().size());
  }
}

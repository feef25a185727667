package io.udfdispatch.functions.types;

/** Who is at the other end, which decides how a few types travel. */
public enum Dialect {
  /** Every column has the Arrow type that a function on columns expects. */
  ARROW,

  /**
   * A row function on our Python worker. What no Arrow type holds exactly, such as the scale of
   * each decimal or the offset of each time, travels as text that the worker converts.
   */
  PYTHON_ROWS;

  /** In a column's metadata: what its text stands for. */
  static final String TYPE_KEY = "udfdispatch.type";

  /** In the metadata of an enum's column: the names of its constants, with spaces between them. */
  static final String CONSTANTS_KEY = "udfdispatch.constants";

  /** In a column's metadata: it is the whole input, and not a component of a record. */
  public static final String WHOLE_KEY = "udfdispatch.whole";

  /** In a field's metadata: a result may leave this field out. */
  static final String OPTIONAL_KEY = "udfdispatch.optional";
}

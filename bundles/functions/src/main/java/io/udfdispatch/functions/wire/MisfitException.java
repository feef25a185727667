package io.udfdispatch.functions.wire;

/** A value that would change on its way. The message continues a sentence about that value. */
public final class MisfitException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String path;

  public MisfitException(String problem) {
    this("", problem);
  }

  private MisfitException(String path, String problem) {
    super(problem, null, true, false);
    this.path = path;
  }

  /** The same problem, seen from the value's parent. The step is such as ".fare" or "[2]". */
  public MisfitException below(String step) {
    return new MisfitException(step + path, String.valueOf(getMessage()));
  }

  /** A whole sentence, about the value that has this name. */
  public String describe(String name) {
    return name + path + " " + getMessage() + ".";
  }
}

package io.udfdispatch.validation;

import java.util.Set;

/** The names that hosts and our workers agree on, beside each {@link Addition}. */
public final class WorkerKeys {
  /** In {@code session_conf}, before the name of a function's parameter. */
  public static final String PARAMETER = "udfdispatch.param.";

  /** The same, for the Python type of a value whose parameter has no hint. */
  public static final String PARAMETER_TYPE = "udfdispatch.param-type.";

  /** In {@code session_conf}, before the name of a parameter that is given a column. */
  public static final String BINDING = "udfdispatch.bind.";

  /** In {@code session_conf}, before the index of a group's key column. */
  public static final String GROUP_BY = "udfdispatch.group-by.";

  // Hints in session_conf, which need no answer. docs/workers.md has their values.
  public static final String ROWS = "udfdispatch.rows";
  public static final String REJECTS = "udfdispatch.rejects";
  public static final String KEEP_FUNCTION = "udfdispatch.keep-function";
  public static final String KEEP_ORDER = "udfdispatch.keep-order";
  public static final String LOAD_ONLY = "udfdispatch.load-only";
  public static final String SKIP_EMPTY = "udfdispatch.skip-empty";
  public static final String SHARE = "udfdispatch.share";
  public static final String DEBUGGER = "udfdispatch.debugger";
  public static final String PROFILE = "udfdispatch.profile";
  public static final String PYTHON_FILE = "udfdispatch.python.file";

  // The values of KEEP_FUNCTION.
  public static final String ALWAYS = "always";
  public static final String UNTIL_FINISH = "until-finish";
  public static final String NEVER = "never";

  /** The error class of a function that cannot be loaded. */
  public static final String LOAD_ERROR = "FunctionLoadError";

  /** The metrics that every session reports. Any other is the function's own. */
  public static final Set<String> STANDARD_METRICS =
      Set.of("batches_in", "rows_in", "batches_out", "rows_out");

  private WorkerKeys() {}
}

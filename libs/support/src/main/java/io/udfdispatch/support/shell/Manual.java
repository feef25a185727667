package io.udfdispatch.support.shell;

import java.util.Set;

/**
 * One command's help.
 *
 * @param scope what precedes its name and a colon
 * @param syntax what follows its name
 * @param options those that take a value end in "="
 */
public record Manual(
    String scope, String name, String summary, String syntax, Set<String> options, String details) {
  public static final String MORE = " (--help says more)";

  /** For a command in the scope udf. */
  public Manual(String name, String summary, String syntax, Set<String> options, String details) {
    this("udf", name, summary, syntax, options, details);
  }

  String usage() {
    return ("Usage: " + scope + ":" + name + " " + syntax).strip();
  }

  String text() {
    return summary + "\n\n" + usage() + "\n\n" + details.stripTrailing();
  }
}

package io.udfdispatch.setup.python;

import java.nio.file.Path;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What the user has said about the Python to use.
 *
 * @param interpreter the program, or the folder of its environment
 * @param requirements lists packages to add to the environment that we build
 */
public record PythonChoice(@Nullable String interpreter, @Nullable Path requirements, Words words) {
  /**
   * How to speak to this user.
   *
   * @param interpreter what the option that names one is called, such as "--python"
   * @param requirements the same for the requirements
   * @param notes is told of a long wait
   */
  public record Words(String interpreter, String requirements, Consumer<String> notes) {}
}

package io.udfdispatch.support.shell;

import io.udfdispatch.support.text.Text;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * One command. A shell calls it by reflection, through a public method of the command's name.
 * Gogo's {@code help} reads that method's annotations, and Karaf's runs it with {@code --help}.
 */
public interface ShellCommand {
  Manual manual();

  /**
   * Runs the command.
   *
   * @param out prints lines, and makes them safe first
   * @throws RefusedException if it cannot
   */
  void run(Arguments arguments, Consumer<String> out);

  /** Both shells lead {@code System.out} to the caller's terminal or pipe. */
  default void invoke(String... words) {
    Consumer<String> out = text -> System.out.println(Text.lines(text));
    // Gogo passes the word "null" as null.
    Arguments arguments =
        new Arguments(manual(), Stream.of(words).map(word -> Objects.toString(word)).toList());
    if (arguments.has("--help")) {
      out.accept(manual().text());
    } else {
      run(arguments, out);
    }
  }

  /** What makes a service of any type a command. It needs no Gogo until a shell calls it. */
  default Map<String, Object> serviceProperties() {
    return Map.of(
        "osgi.command.scope", manual().scope(),
        "osgi.command.function", new String[] {manual().name()},
        "osgi.command.description", manual().summary());
  }
}

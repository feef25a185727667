package io.udfdispatch.api;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A program to run, with no shell: Spark's {@code ProcessCallable}. Immutable, and equal by value.
 */
public final class Command {
  private static final Pattern PLAIN_WORD = Pattern.compile("[\\w@%+=:,./-]+");

  private final List<String> command;
  private final List<String> arguments;
  private final Map<String, String> environment;

  private Command(List<String> command, List<String> arguments, Map<String, String> environment) {
    this.command = List.copyOf(command);
    this.arguments = List.copyOf(arguments);
    this.environment = Map.copyOf(environment);
  }

  /** The program and its leading words, such as {@code "python3", "-m"}. */
  public static Command of(String... command) {
    return of(List.of(command));
  }

  /** The program and its leading words. */
  public static Command of(List<String> command) {
    return new Command(command, List.of(), Map.of());
  }

  /** A copy with these arguments in place of its own. */
  public Command withArguments(List<String> arguments) {
    return new Command(command, arguments, environment);
  }

  /** A copy with these variables in place of its own. The process gets them over the host's. */
  public Command withEnvironment(Map<String, String> environment) {
    return new Command(command, arguments, environment);
  }

  public List<String> command() {
    return command;
  }

  public List<String> arguments() {
    return arguments;
  }

  public Map<String, String> environment() {
    return environment;
  }

  /** The command followed by the arguments. */
  public List<String> words() {
    return Stream.concat(command.stream(), arguments.stream()).toList();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Command that
        && command.equals(that.command)
        && arguments.equals(that.arguments)
        && environment.equals(that.environment);
  }

  @Override
  public int hashCode() {
    return Objects.hash(command, arguments, environment);
  }

  /**
   * The words as one would type them in a shell. The variables are left out: they may be secret.
   */
  @Override
  public String toString() {
    return words().stream().map(Command::quote).collect(Collectors.joining(" "));
  }

  private static String quote(String word) {
    return PLAIN_WORD.matcher(word).matches() ? word : "'" + word.replace("'", "'\\''") + "'";
  }
}

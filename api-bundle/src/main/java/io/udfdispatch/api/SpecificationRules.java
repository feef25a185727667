package io.udfdispatch.api;

import static io.udfdispatch.api.WorkerSpecification.DISPATCHER;
import static io.udfdispatch.api.WorkerSpecification.TRANSPORT;
import static io.udfdispatch.api.WorkerSpecification.WORKER;

import io.udfdispatch.api.WorkerSpecification.Connection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What makes a specification valid, whichever dispatcher it is for. */
final class SpecificationRules {
  private static final List<String> PLATFORM_KEYS = List.of(DISPATCHER, TRANSPORT, WORKER);
  private static final List<String> HOST_FLAGS = List.of("--id", "--connection");

  private SpecificationRules() {}

  /** Checks the given properties, and adds those that the runner and the connection imply. */
  static Map<String, String> properties(
      Map<String, String> given, @Nullable Command runner, @Nullable Connection connection) {
    Map<String, String> all = new TreeMap<>(given);
    for (String key : all.keySet()) {
      if (!key.contains(".") && !PLATFORM_KEYS.contains(key)) {
        throw invalid(
            "Unknown property \"%s\". The platform's are %s; give one of your own a dot, as in \"acme.%s\"."
                .formatted(key, String.join(", ", PLATFORM_KEYS), key));
      }
    }
    if (connection != null) {
      String transport = all.putIfAbsent(TRANSPORT, connection.transport());
      if (Connection.of(transport).orElse(connection) != connection) {
        throw invalid(
            "The property transport=%s contradicts the connection, which is %s. Remove the property."
                .formatted(transport, connection.transport()));
      }
    }
    if (runner != null) {
      all.putIfAbsent(WORKER, "direct");
      all.putIfAbsent(TRANSPORT, Connection.UNIX_DOMAIN_SOCKET.transport());
    } else if (all.getOrDefault(WORKER, "direct").equals("direct")) {
      throw invalid(
          "The specification has no runner. Give the worker's command, or set the property \"worker\" for a dispatcher that needs none.");
    }
    return Collections.unmodifiableMap(all);
  }

  static void checkCommands(WorkerSpecification specification) {
    specification.runner().ifPresent(SpecificationRules::checkRunner);
    specification.verification().ifPresent(command -> check("verification", command));
    specification.installation().ifPresent(command -> check("installation", command));
    specification.cleanup().ifPresent(command -> check("clean-up", command));
    if (specification.verification().isPresent() && specification.installation().isEmpty()) {
      throw invalid(
          "The environment has a verification but no installation to run when it fails. Add one, or remove the verification.");
    }
  }

  private static void checkRunner(Command runner) {
    check("runner", runner);
    for (String flag : HOST_FLAGS) {
      if (runner.arguments().contains(flag)) {
        throw invalid("The runner's arguments hold " + flag + ", which the host adds. Remove it.");
      }
    }
  }

  private static void check(String role, Command command) {
    if (command.command().isEmpty() || command.command().get(0).isBlank()) {
      throw invalid("The " + role + "'s command is empty. Name the program to run.");
    }
    if (command.words().stream().anyMatch(SpecificationRules::hasNul)) {
      throw invalid("The " + role + "'s command holds a NUL character. Remove it.");
    }
    command
        .environment()
        .forEach(
            (name, value) -> {
              if (name.isEmpty() || name.contains("=") || hasNul(name) || hasNul(value)) {
                throw invalid(
                    "The %s's variable \"%s\" cannot be set: a name must not be empty or hold \"=\", and neither name nor value may hold NUL."
                        .formatted(role, name));
              }
            });
  }

  private static boolean hasNul(String text) {
    return text.indexOf('\0') >= 0;
  }

  private static UdfException invalid(String summary) {
    return UdfException.of(UdfException.Kind.INVALID_SPECIFICATION, summary);
  }
}

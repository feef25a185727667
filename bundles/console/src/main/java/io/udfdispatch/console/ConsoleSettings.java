package io.udfdispatch.console;

import io.udfdispatch.console.activity.HealthRule;
import io.udfdispatch.console.http.HostNames;
import io.udfdispatch.settings.Settings;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** The configuration, checked. */
record ConsoleSettings(
    InetSocketAddress address,
    HostNames hostNames,
    Optional<Path> tokenFile,
    HealthRule healthRule) {
  static final String PORT = "consolePort";
  static final String ADDRESS = "consoleAddress";

  static ConsoleSettings of(ConsoleConfiguration given) {
    for (String name : given.consoleHostNames()) {
      if (!HostNames.isValid(name)) {
        throw Settings.refusal(
            "consoleHostNames",
            "hold host names with no scheme, port or wildcard",
            '"' + name + '"');
      }
    }
    return new ConsoleSettings(
        new InetSocketAddress(
            Settings.address(ADDRESS, given.consoleAddress()), given.consolePort()),
        new HostNames(List.of(given.consoleHostNames())),
        Settings.optionalPath("consoleTokenFile", given.consoleTokenFile()),
        new HealthRule(
            given.unhealthyAfterFailures(), Duration.ofMillis(given.unhealthyForMillis())));
  }
}

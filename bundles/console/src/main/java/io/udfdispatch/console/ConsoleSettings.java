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
    int port = Settings.port(PORT, given.consolePort());
    for (String name : given.consoleHostNames()) {
      if (!HostNames.isValid(name)) {
        throw Settings.refusal(
            "consoleHostNames",
            "hold host names with no scheme, port or wildcard",
            '"' + name + '"');
      }
    }
    return new ConsoleSettings(
        new InetSocketAddress(Settings.address(ADDRESS, given.consoleAddress()), port),
        new HostNames(List.of(given.consoleHostNames())),
        Optional.of(given.consoleTokenFile())
            .filter(name -> !name.isEmpty())
            .map(name -> Settings.path("consoleTokenFile", name)),
        new HealthRule(
            Settings.atLeast(1, "unhealthyAfterFailures", given.unhealthyAfterFailures()),
            Duration.ofMillis(
                Settings.atLeast(1, "unhealthyForMillis", given.unhealthyForMillis()))));
  }
}

package io.udfdispatch.console;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.console.http.WebServer;
import io.udfdispatch.settings.AppliedSettings;
import io.udfdispatch.settings.Settings;
import io.udfdispatch.spi.Configurable;
import io.udfdispatch.support.Addresses;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The console's settings, with what only the server knows: whether it could have its address. */
final class ListeningSettings extends AppliedSettings {
  private final WebServer server;

  ListeningSettings(Configurable checked, WebServer server) {
    super(checked);
    this.server = server;
  }

  static String refusal(WebServer.BindFailure problem, Optional<InetSocketAddress> kept) {
    return objection(problem)
        + kept.map(address -> " It stays on " + Addresses.show(address) + ".")
            .orElse(" It serves nothing meanwhile, and keeps trying.");
  }

  private static String objection(WebServer.BindFailure problem) {
    return "The console cannot listen on %s (%s). Choose another %s."
        .formatted(
            Addresses.show(problem.address()),
            problem.reason(),
            problem.isOfPort() ? ConsoleSettings.PORT : ConsoleSettings.ADDRESS);
  }

  @Override
  public Map<String, String> values() {
    Map<String, String> values = new TreeMap<>(checked.values());
    Optional<InetSocketAddress> bound = server.address();
    values.put(ConsoleSettings.PORT, bound.map(InetSocketAddress::getPort).orElse(0).toString());
    bound
        .map(InetSocketAddress::getAddress)
        .filter(address -> !address.equals(wanted(values).getAddress()))
        .ifPresent(address -> values.put(ConsoleSettings.ADDRESS, address.getHostAddress()));
    return values;
  }

  @Override
  protected Optional<String> problem() {
    return server.problem().map(problem -> refusal(problem, server.address()));
  }

  @Override
  public Optional<String> objection(String name, String value) {
    Optional<String> objection = checked.objection(name, value);
    if (objection.isPresent()
        || !(name.equals(ConsoleSettings.PORT) || name.equals(ConsoleSettings.ADDRESS))) {
      return objection;
    }
    Map<String, String> changed = new HashMap<>(checked.values());
    changed.put(name, value.strip());
    return server.probe(wanted(changed)).map(ListeningSettings::objection);
  }

  private static InetSocketAddress wanted(Map<String, String> values) {
    return new InetSocketAddress(
        Settings.address(
            ConsoleSettings.ADDRESS, requireNonNull(values.get(ConsoleSettings.ADDRESS))),
        Integer.parseInt(requireNonNull(values.get(ConsoleSettings.PORT))));
  }
}

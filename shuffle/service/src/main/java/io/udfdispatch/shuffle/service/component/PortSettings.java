package io.udfdispatch.shuffle.service.component;

import static io.udfdispatch.shuffle.service.component.ServiceSettings.ADDRESS;
import static io.udfdispatch.shuffle.service.component.ServiceSettings.PORT;
import static io.udfdispatch.shuffle.service.component.ServiceSettings.SECRET_FILE;

import io.udfdispatch.settings.AppliedSettings;
import io.udfdispatch.settings.Settings;
import io.udfdispatch.spi.Configurable;
import java.io.IOException;
import java.net.InetAddress;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** The service's settings, with what only the port knows: whether they could be put in force. */
final class PortSettings extends AppliedSettings {
  private final Port port;

  PortSettings(Configurable checked, Port port) {
    super(checked);
    this.port = port;
  }

  @Override
  protected Optional<String> problem() {
    return port.problem();
  }

  @Override
  public Map<String, String> values() {
    Map<String, String> values = new TreeMap<>(checked.values());
    port.inForce()
        .ifPresent(
            address -> {
              values.put(PORT, Integer.toString(address.getPort()));
              if (!address.getAddress().equals(address(values))) {
                values.put(ADDRESS, address.getAddress().getHostAddress());
              }
            });
    return values;
  }

  private static InetAddress address(Map<String, String> values) {
    return Settings.address(ADDRESS, values.getOrDefault(ADDRESS, ""));
  }

  @Override
  public Optional<String> objection(String name, String value) {
    Optional<String> objection = checked.objection(name, value);
    if (objection.isPresent() || !Set.of(PORT, ADDRESS, SECRET_FILE).contains(name)) {
      return objection;
    }
    Map<String, String> values = new TreeMap<>(checked.values());
    if (value.strip().equals(values.put(name, value.strip()))) {
      return port.problem();
    }
    try {
      ServiceSettings.secret(
          address(values), ServiceSettings.secretFile(values.getOrDefault(SECRET_FILE, "")));
      return Optional.empty();
    } catch (IOException e) {
      return Optional.of(String.valueOf(e.getMessage()));
    }
  }
}

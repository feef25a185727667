package io.udfdispatch.grpc.remote.settings;

import static io.udfdispatch.grpc.remote.settings.Property.ADDRESSES;
import static io.udfdispatch.grpc.remote.settings.Property.CA_FILE;
import static io.udfdispatch.grpc.remote.settings.Property.CERTIFICATE_FILE;
import static io.udfdispatch.grpc.remote.settings.Property.KEEP_ALIVE_MILLIS;
import static io.udfdispatch.grpc.remote.settings.Property.KEY_FILE;
import static io.udfdispatch.grpc.remote.settings.Property.SERVER_NAME;
import static io.udfdispatch.grpc.remote.settings.Property.SHARED;
import static io.udfdispatch.grpc.remote.settings.Property.TOKEN_FILE;
import static io.udfdispatch.grpc.remote.settings.Property.WAIT_MILLIS;
import static io.udfdispatch.settings.PropertyGroup.invalid;
import static java.util.stream.Collectors.joining;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.settings.PropertyGroup;
import io.udfdispatch.settings.Range;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** A specification, checked for grpc-remote. Nothing is read from disk or looked up. Immutable. */
public final class RemoteSettings {
  private static final List<Property> TLS_FILES = List.of(CERTIFICATE_FILE, KEY_FILE, CA_FILE);
  private static final String ALL_TLS_FILES =
      CERTIFICATE_FILE + ", " + KEY_FILE + " and " + CA_FILE;
  private static final long LONGEST_MILLIS = Duration.ofDays(1).toMillis();

  /** gRPC would raise a shorter time without a word. */
  private static final long SHORTEST_KEEP_ALIVE_MILLIS = 10_000;

  private final WorkerSpecification specification;
  private final PropertyGroup properties;
  private final List<Address> addresses;
  private final boolean shared;
  private final Duration patience;
  private final Duration keepAlive;

  /** Throws a {@link UdfException} that names the fault. */
  public RemoteSettings(WorkerSpecification specification) {
    this.specification = specification;
    properties =
        new PropertyGroup(
            specification,
            Property.PREFIX,
            Arrays.stream(Property.values()).map(Property::toString).toList());
    checkParts();
    addresses = readAddresses();
    shared = properties.flag(SHARED.toString(), false);
    patience = millis(WAIT_MILLIS, 1, 10_000);
    keepAlive = millis(KEEP_ALIVE_MILLIS, SHORTEST_KEEP_ALIVE_MILLIS, 30_000);
    if (usesTls()) {
      checkTls();
    } else {
      checkPlaintext();
    }
  }

  public List<Address> addresses() {
    return addresses;
  }

  /** The addresses, as a message names them. */
  public String where() {
    return addresses.stream().map(Address::toString).collect(joining(", "));
  }

  /** The addresses are all of one kind. */
  public boolean usesUnixSockets() {
    return addresses.get(0) instanceof Address.Socket;
  }

  public boolean usesTls() {
    return TLS_FILES.stream().anyMatch(file -> value(file).isPresent());
  }

  /** The name that the certificate at this address must have. */
  public String serverName(Address address) {
    return value(SERVER_NAME).orElseGet(address::serverName);
  }

  /** Whether several scopes may use the workers. */
  public boolean isShared() {
    return shared;
  }

  /** Whether several sessions may run at once. */
  public boolean isConcurrent() {
    return specification.supportsConcurrentUdfs();
  }

  /** How long a session waits for a connection and for its turn. */
  public Duration patience() {
    return patience;
  }

  /** The silence after which a worker is pinged. */
  public Duration keepAlive() {
    return keepAlive;
  }

  /** The refusal of plaintext to an address, which is or resolves to {@code ip}. */
  public static UdfException plaintextRefusal(Address address, InetAddress ip) {
    return ADDRESSES.invalid(
        "holds %s, and %s is not a loopback address. Plaintext never leaves this machine: set %s for mutual TLS."
            .formatted(address, ip.getHostAddress(), ALL_TLS_FILES));
  }

  Optional<String> value(Property property) {
    return properties.text(property.toString());
  }

  private void checkParts() {
    if (specification.runner().isPresent()
        || specification.installation().isPresent()
        || specification.cleanup().isPresent()) {
      throw invalid(
          "grpc-remote starts no process, so its specification can have neither a runner nor an environment. Remove them.");
    }
    if (!specification.supportsReuse()) {
      throw invalid(
          "A remote worker outlives its sessions, so its specification must set supportsReuse. A worker that cannot be reused needs a runner.");
    }
  }

  private List<Address> readAddresses() {
    String text =
        value(ADDRESSES)
            .orElseThrow(() -> ADDRESSES.invalid("is missing. Say where the workers listen."));
    List<Address> all =
        Arrays.stream(text.split(",", -1)).map(String::strip).map(Address::parse).toList();
    if (all.stream().map(Object::getClass).distinct().count() > 1) {
      throw ADDRESSES.invalid("mixes Unix sockets with TCP addresses. Keep one kind.");
    }
    return all;
  }

  private void checkTls() {
    for (Property file : TLS_FILES) {
      if (value(file).isEmpty()) {
        throw file.invalid("is missing. Mutual TLS needs " + ALL_TLS_FILES + ".");
      }
    }
    if (!value(SERVER_NAME).map(Address::isHost).orElse(true)) {
      throw SERVER_NAME.invalid("must be a host name or an IP address, without a port.");
    }
  }

  private void checkPlaintext() {
    for (Address address : addresses) {
      if (address instanceof Address.Host host) {
        Optional<InetAddress> outside = host.literal().filter(ip -> !ip.isLoopbackAddress());
        if (outside.isPresent()) {
          throw plaintextRefusal(address, outside.get());
        }
      }
    }
    if (value(SERVER_NAME).isPresent()) {
      throw SERVER_NAME.invalid("is for TLS. Remove it, or set " + ALL_TLS_FILES + ".");
    }
    if (value(TOKEN_FILE).isEmpty()) {
      throw TOKEN_FILE.invalid(
          "is missing. Name the file that holds the worker's token, or set %s for mutual TLS."
              .formatted(ALL_TLS_FILES));
    }
  }

  private Duration millis(Property property, long least, long byDefault) {
    Range range = new Range(least, LONGEST_MILLIS);
    return Duration.ofMillis(properties.number(property.toString(), range).orElse(byDefault));
  }
}

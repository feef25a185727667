package io.udfdispatch.worker.launch;

import io.udfdispatch.worker.grpc.SocketFiles;
import io.udfdispatch.worker.grpc.TlsFiles;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The command line of a worker that an operator starts. A worker runs the code that it is sent, so
 * no choice of flags serves everyone.
 *
 * @param listen the address as it was written
 * @param token empty if a caller's certificate will do
 */
record ServingOptions(
    String listen, SocketAddress address, Optional<TlsFiles> tls, String token, Duration grace) {
  static final String LISTEN = "--listen";
  private static final String CERTIFICATE = "--certificate";
  private static final String KEY = "--key";
  private static final String CLIENT_CA = "--client-ca";
  private static final String TOKEN_FILE = "--token-file";
  private static final String GRACE = "--grace-seconds";
  private static final String TLS = "--certificate, --key and --client-ca";
  private static final String UNIX = "unix:";
  private static final Pattern HOST_AND_PORT = Pattern.compile("(\\[.+]|[^:]+):([0-9]{1,5})");

  /** Throws {@link IllegalArgumentException} with a message for the user. */
  static ServingOptions parse(List<String> arguments) {
    Flags flags =
        new Flags(List.of(LISTEN, CERTIFICATE, KEY, CLIENT_CA, TOKEN_FILE, GRACE), arguments);
    String listen = flags.required(LISTEN);
    SocketAddress address = address(listen);
    Optional<TlsFiles> tls = tls(flags);
    if (tls.isEmpty()) {
      if (address instanceof InetSocketAddress tcp && !tcp.getAddress().isLoopbackAddress()) {
        throw new IllegalArgumentException(
            listen + " is not a loopback address, so it needs mutual TLS: give " + TLS);
      }
      if (flags.optional(TOKEN_FILE).isEmpty()) {
        throw new IllegalArgumentException(
            "callers must prove who they are: give " + TOKEN_FILE + ", or " + TLS);
      }
    }
    String token = flags.optional(TOKEN_FILE).map(ServingOptions::token).orElse("");
    return new ServingOptions(listen, address, tls, token, grace(flags));
  }

  private static SocketAddress address(String listen) {
    if (listen.startsWith(UNIX + "/")) {
      return UnixDomainSocketAddress.of(SocketFiles.checkedPath(listen.substring(UNIX.length())));
    }
    Matcher parts = HOST_AND_PORT.matcher(listen);
    if (!parts.matches() || Integer.parseInt(parts.group(2)) > 65_535) {
      throw new IllegalArgumentException(
          LISTEN + " must be HOST:PORT, [IPV6]:PORT or unix:/PATH, not " + listen);
    }
    InetSocketAddress address =
        new InetSocketAddress(parts.group(1), Integer.parseInt(parts.group(2)));
    if (address.isUnresolved()) {
      throw new IllegalArgumentException("the name " + parts.group(1) + " is unknown");
    }
    return address;
  }

  private static Optional<TlsFiles> tls(Flags flags) {
    List<Path> files =
        Stream.of(CERTIFICATE, KEY, CLIENT_CA)
            .flatMap(flag -> flags.optional(flag).stream())
            .map(Path::of)
            .toList();
    return switch (files.size()) {
      case 0 -> Optional.empty();
      case 3 -> Optional.of(new TlsFiles(files.get(0), files.get(1), files.get(2)));
      default -> throw new IllegalArgumentException("mutual TLS needs all of " + TLS);
    };
  }

  private static String token(String file) {
    String problem = TOKEN_FILE + " must name a readable file that holds one word in ASCII";
    try {
      String token = Files.readString(Path.of(file)).strip();
      if (!token.matches("[!-~]+")) {
        throw new IllegalArgumentException(problem);
      }
      return token;
    } catch (IOException e) {
      throw new IllegalArgumentException(problem, e);
    }
  }

  /** By default, less than the 30 s that Kubernetes gives a container. */
  private static Duration grace(Flags flags) {
    String seconds = flags.optional(GRACE).orElse("20");
    if (!seconds.matches("[0-9]{1,6}")) {
      throw new IllegalArgumentException(GRACE + " must be from 0 to 999999, not " + seconds);
    }
    return Duration.ofSeconds(Long.parseLong(seconds));
  }

  /** Leaves out the token. */
  @Override
  public String toString() {
    return listen;
  }
}

package io.udfdispatch.grpc.direct;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Optional;

/** Where one worker listens. */
sealed interface Endpoint {
  SocketAddress address();

  /** The worker's {@code --connection}. */
  String argument();

  /** The secret that the worker is to demand of its callers. */
  Optional<String> token();

  /** False while an attempt to connect is sure to fail. */
  boolean mayBeListening();

  void release();

  /** Needs no token, because only this user can enter the socket's directory. */
  record UnixSocket(Path path) implements Endpoint {
    @Override
    public SocketAddress address() {
      return UnixDomainSocketAddress.of(path);
    }

    @Override
    public String argument() {
      return path.toString();
    }

    @Override
    public Optional<String> token() {
      return Optional.empty();
    }

    @Override
    public boolean mayBeListening() {
      return Files.exists(path);
    }

    @Override
    public void release() {}
  }

  /**
   * Any local user can reach a port, and a worker runs the code that it is sent. Hence the token.
   */
  final class LoopbackPort implements Endpoint {
    private static final SecureRandom RANDOM = new SecureRandom();

    private final LoopbackPorts ports;
    private final InetSocketAddress address;
    private final String token;

    LoopbackPort(LoopbackPorts ports) throws IOException {
      byte[] secret = new byte[32];
      RANDOM.nextBytes(secret);
      token = HexFormat.of().formatHex(secret);
      this.ports = ports;
      address = ports.reserve();
    }

    @Override
    public SocketAddress address() {
      return address;
    }

    @Override
    public String argument() {
      return Integer.toString(address.getPort());
    }

    @Override
    public Optional<String> token() {
      return Optional.of(token);
    }

    @Override
    public boolean mayBeListening() {
      return true;
    }

    @Override
    public void release() {
      ports.release(address);
    }
  }
}

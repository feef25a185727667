package io.udfdispatch.shuffle.coordinator.wire;

import io.udfdispatch.shuffle.Merger;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Optional;

/** Makes a socket ready for an application's requests to a shuffle service. */
public final class Connections {
  private Connections() {}

  /**
   * Connects, and authenticates if there is a secret. The caller closes the socket, which ends any
   * wait. Its {@link Socket#setSoTimeout time-out}, if it has one, also bounds the connecting.
   */
  public static Rpc open(Socket socket, Merger merger, String appId, Optional<String> secret)
      throws IOException {
    socket.connect(new InetSocketAddress(merger.host(), merger.port()), socket.getSoTimeout());
    socket.setTcpNoDelay(true);
    Rpc rpc = new Rpc(socket.getInputStream(), socket.getOutputStream());
    if (secret.isPresent()) {
      Authentication.perform(rpc, appId, secret.get());
    }
    return rpc;
  }
}

package io.udfdispatch.supervisor.worker;

import io.udfdispatch.support.Addresses;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Finds free ports for workers. The protocol has the worker bind its port, so it lies free for a
 * while, and the system could offer it again; a reservation keeps our own workers apart.
 */
final class LoopbackPorts {
  private static final int ATTEMPTS = 100;
  private static final Set<Integer> RESERVED = ConcurrentHashMap.newKeySet();

  private LoopbackPorts() {}

  /** Returns a port that is free on each loopback address that this machine has. */
  static int reserve() throws IOException {
    List<InetAddress> addresses =
        Stream.of("127.0.0.1", "::1")
            .flatMap(text -> Addresses.literal(text).stream())
            .filter(address -> canBind(address, 0))
            .toList();
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
      int port = anyPort();
      if (addresses.stream().allMatch(address -> canBind(address, port)) && RESERVED.add(port)) {
        return port;
      }
    }
    throw new IOException("No free port was found in " + ATTEMPTS + " attempts.");
  }

  static void release(int port) {
    RESERVED.remove(port);
  }

  private static int anyPort() throws IOException {
    try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return probe.getLocalPort();
    }
  }

  private static boolean canBind(InetAddress address, int port) {
    try (ServerSocket probe = new ServerSocket(port, 1, address)) {
      return probe.isBound();
    } catch (IOException e) {
      return false;
    }
  }
}

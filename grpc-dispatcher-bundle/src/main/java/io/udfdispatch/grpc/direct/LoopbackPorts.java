package io.udfdispatch.grpc.direct;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Finds free ports for workers. The protocol has the worker bind its port, so it lies free for a
 * while, and the system could offer it again; a reservation keeps our own workers apart.
 */
final class LoopbackPorts {
  private static final int ATTEMPTS = 100;

  private final Set<InetSocketAddress> reserved = ConcurrentHashMap.newKeySet();

  InetSocketAddress reserve() throws IOException {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
      try (ServerSocket probe = new ServerSocket(0, 1, loopback)) {
        InetSocketAddress address = new InetSocketAddress(loopback, probe.getLocalPort());
        if (reserved.add(address)) {
          return address;
        }
      }
    }
    throw new IOException("No free port was found in " + ATTEMPTS + " attempts.");
  }

  void release(InetSocketAddress address) {
    reserved.remove(address);
  }
}
